/*
 * How the command's parts report failure. A function that can fail takes a GError and fills it
 * with a sentence for the user; only subcommands print it, with warnx() or errx().
 */
#ifndef MN_CLI_COMMON_PROBLEM_H
#define MN_CLI_COMMON_PROBLEM_H

#include <glib.h>
#include <stdbool.h>

/* The exit status for a command line that makes no sense. Other failures exit with 1. */
enum { EXIT_USAGE = 2 };

/* Sets *error from a printf format, and is false: `return problem(error, "no such %s", name);` */
#define problem(error, ...) \
	(g_set_error(error, g_quark_from_static_string("mnthread"), 0, __VA_ARGS__), false)

#endif
