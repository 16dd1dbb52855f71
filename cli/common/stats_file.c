/*
 * The stats file is lines of `key value`, where the value is the rest of the line. The library
 * replaces it atomically, so a missing final newline or a repeated key means damage.
 */
#include "cli/common/stats_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KNOWN_FORMAT_VERSION = 1, MAX_FILE_BYTES = 4 << 20 };

static bool add_line(json_t *stats, char *line)
{
	size_t key_length = strspn(line, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.");

	if (key_length == 0 || (line[key_length] != ' ' && line[key_length] != '\0'))
		return false;
	const char *value = line + key_length + (line[key_length] == ' ');
	gint64 number;

	line[key_length] = '\0';
	if (json_object_get(stats, line))
		return false;
	if (g_ascii_string_to_signed(value, 10, G_MININT64, G_MAXINT64, &number, NULL))
		return json_object_set_new(stats, line, json_integer(number)) == 0;
	return json_object_set_new(stats, line, text_to_json(value)) == 0;
}

static bool parse_into(json_t *stats, const char *text, size_t length, GError **error)
{
	if (length == 0 || memchr(text, '\0', length))
		return problem(error, "not a stats file: it is %s", length ? "binary" : "empty");
	g_autofree char *copy = g_strndup(text, length);
	char *rest = copy;
	int damaged_line = 0;

	for (int number = 1; rest && *rest; number++) {
		char *line = strsep(&rest, "\n");

		if ((!rest || !add_line(stats, line)) && !damaged_line)
			damaged_line = number;
	}

	/* The version comes first, since a newer format may look damaged to us. */
	json_int_t version = stats_number(stats, "format_version");

	if (version < 1)
		return problem(error, "not a stats file: it has no format_version line");
	if (version > KNOWN_FORMAT_VERSION)
		return problem(error,
			       "stats format %lld is newer than this command, which reads format "
			       "%d; use the mnthread that came with the library",
			       version, KNOWN_FORMAT_VERSION);
	if (damaged_line)
		return problem(error,
			       "damaged stats file: line %d is cut short, repeated or not "
			       "`key value`",
			       damaged_line);
	return true;
}

json_t *stats_file_parse(const char *text, size_t length, GError **error)
{
	g_autoptr(json_t) stats = json_object();

	return parse_into(stats, text, length, error) ? json_incref(stats) : NULL;
}

static bool read_all(int fd, GString *text, GError **error)
{
	struct stat status;
	char block[16384];
	ssize_t got;

	if (fd < 0 || fstat(fd, &status) != 0)
		return problem(error, "%s", g_strerror(errno));
	if (!S_ISREG(status.st_mode))
		return problem(error, "not a stats file: it is not a regular file");
	while ((got = read(fd, block, sizeof(block))) > 0) {
		g_string_append_len(text, block, got);
		if (text->len > MAX_FILE_BYTES)
			return problem(error, "not a stats file: it is larger than %d MiB",
				       MAX_FILE_BYTES >> 20);
	}
	return got == 0 || problem(error, "%s", g_strerror(errno));
}

json_t *stats_file_read(const char *path, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	/* O_NONBLOCK: opening a FIFO would wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	json_t *stats =
		read_all(fd, text, error) ? stats_file_parse(text->str, text->len, error) : NULL;

	if (fd >= 0)
		close(fd);
	g_prefix_error(error, "%s: ", path);
	return stats;
}
