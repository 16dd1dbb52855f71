/*
 * Putting the library under another program: where it is, the environment that loads it, and the
 * kinds of binary that the loader will not preload into.
 */
#ifndef MN_CLI_COMMON_PRELOAD_H
#define MN_CLI_COMMON_PRELOAD_H

#include "cli/common/problem.h"

/* The --library option, which stores its value in *where. */
#define PRELOAD_LIBRARY_OPTION(where) \
	{ \
		"library", 0, 0, G_OPTION_ARG_FILENAME, where, \
			"Preload this file, not the library that came with the command", "FILE" \
	}

/* The path that this command was executed by, which is known even without /proc. */
const char *preload_own_command(void);

/* The absolute path of `wanted`, or of the library that came with this command if that is NULL. */
char *preload_find_library(const char *wanted, GError **error);

/*
 * Takes an environment from g_get_environ() and returns it with `library` last in LD_PRELOAD.
 * Other preloads stay, but for other copies of ours; a NULL library only removes those.
 */
char **preload_set(char **environment, const char *library);

/* Why the library cannot be preloaded into the program, or NULL if nothing shows in the file. */
char *preload_obstacle(const char *program);

#endif
