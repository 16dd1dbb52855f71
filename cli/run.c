/*
 * mnthread run: sets the preload and the options, then becomes the program. No process of ours is
 * left in between, so the pid, signals and exit status are the program's own.
 */
#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/common/arguments.h"
#include "cli/common/preload.h"
#include "cli/common/runtime_options.h"

/* As env(1) and the shells have them. */
enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

int command_run(int argc G_GNUC_UNUSED, char **argv)
{
	g_autofree char *wanted = NULL;
	const GOptionEntry entries[] = {PRELOAD_LIBRARY_OPTION(&wanted), {0}};
	GOptionContext *context = g_option_context_new("-- COMMAND [ARGUMENT...]");
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(context, "Runs a program with libmnthread preloaded.");
	g_option_context_add_main_entries(context, entries, NULL);
	g_option_context_set_strict_posix(context, TRUE);
	runtime_options_offer(context, RUNTIME_OPTIONS_ALL);

	char **command = arguments_parse(context, argv);
	g_auto(GStrv) options = runtime_options_given();

	if (!command[0])
		errx(EXIT_USAGE, "name the program to run, as in `mnthread run -- ./server 8080`");
	g_autofree char *library = preload_find_library(wanted, &error);

	if (!library)
		errx(EXIT_FAILURE, "%s", error->message);
	g_auto(GStrv) environment =
		runtime_options_apply(preload_set(g_get_environ(), library), options);
	g_autofree char *obstacle = preload_obstacle(command[0]);

	/* The library cannot enforce strictness in a process that it never enters. */
	if (obstacle && runtime_option_is_on(environment, "strict"))
		errx(EXIT_FAILURE, "%s", obstacle);
	if (obstacle)
		warnx("warning: %s; it will use native threads", obstacle);
	execvpe(command[0], command, environment);
	err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, "cannot run %s", command[0]);
}
