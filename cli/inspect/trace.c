/* mnthread trace: converts a recorded trace. What precedes any damage is still converted. */
#include <err.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/arguments.h"
#include "cli/inspect/commands.h"
#include "cli/inspect/trace_json.h"
#include "cli/inspect/words.h"

static GMappedFile *map_trace(const char *path)
{
	/* O_NONBLOCK: opening a FIFO would wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	g_autoptr(GError) error = NULL;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0)
		err(EXIT_FAILURE, "%s", path);
	if (!S_ISREG(status.st_mode))
		errx(EXIT_FAILURE, "%s: not a trace: it is not a regular file", path);
	GMappedFile *file = g_mapped_file_new_from_fd(fd, FALSE, &error);

	if (!file)
		errx(EXIT_FAILURE, "%s: %s", path, error->message);
	close(fd);
	return file;
}

int command_trace(int argc G_GNUC_UNUSED, char **argv)
{
	g_autofree char *skip = NULL;
	g_autofree char *length = NULL;
	const GOptionEntry entries[] = {
		{"skip", 0, 0, G_OPTION_ARG_FILENAME, &skip, "Leave out this much of the start",
		 "TIME"},
		{"length", 0, 0, G_OPTION_ARG_FILENAME, &length, "Convert only this much", "TIME"},
		{0},
	};
	const char *path = parse_one_operand(
		argv, "FILE", "Writes a file recorded with MNTHREAD_TRACE as JSON for Perfetto.",
		entries);
	int64_t from = skip ? (int64_t)(arguments_seconds("--skip", skip) * SECOND) : 0;
	int64_t to =
		length ? from + (int64_t)(arguments_seconds("--length", length) * SECOND) : NEVER;
	g_autoptr(GMappedFile) file = map_trace(path);
	g_autoptr(GError) error = NULL;
	struct recording recording;

	recording_parse(&recording, g_mapped_file_get_contents(file),
			g_mapped_file_get_length(file), &error);
	if (!recording.entries)
		errx(EXIT_FAILURE, "%s: %s", path, error->message);
	recording_keep(&recording, from, to);
	trace_write_json(&recording, stdout);
	g_array_unref(recording.entries);
	if (recording.events_lost)
		warnx("warning: %lu events came too fast to be recorded; the gaps are marked",
		      recording.events_lost);
	if (error)
		warnx("%s: %s; everything before it was converted", path, error->message);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
