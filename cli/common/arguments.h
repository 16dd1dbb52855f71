/*
 * Command lines, parsed the same way by every subcommand. Each function exits with EXIT_USAGE and
 * a message that names the option when the input is bad.
 */
#ifndef MN_CLI_COMMON_ARGUMENTS_H
#define MN_CLI_COMMON_ARGUMENTS_H

#include "cli/common/problem.h"

/*
 * Parses a subcommand's arguments (argv[0] is its name), answers --help, and frees the context.
 * Returns the operands, ending in NULL. Declare text options as G_OPTION_ARG_FILENAME, which takes
 * the bytes as they are whatever the locale.
 */
char **arguments_parse(GOptionContext *context, char **argv);

/* A whole number from `least` to `most`. */
long arguments_number(const char *option, const char *text, long least, long most);

/* A positive duration such as 2, 1.5s, 500ms, 3 min or 1h, in seconds. */
double arguments_seconds(const char *option, const char *text);

#endif
