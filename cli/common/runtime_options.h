/*
 * The library's options as command-line options: MNTHREAD_WORKERS=4 is --workers 4. They follow
 * from the library's own table. A bad value ends the command with a message, where the library
 * would warn and carry on with the default.
 */
#ifndef MN_CLI_COMMON_RUNTIME_OPTIONS_H
#define MN_CLI_COMMON_RUNTIME_OPTIONS_H

#include "cli/common/problem.h"

/* The tunable options leave out those that `mnthread ab` must set itself. */
enum runtime_options_choice { RUNTIME_OPTIONS_ALL, RUNTIME_OPTIONS_TUNABLE };

void runtime_options_offer(GOptionContext *context, enum runtime_options_choice choice);

/* After parsing: a list of MNTHREAD_NAME=value. */
char **runtime_options_given(void);

/* Options are named in any case, with or without the prefix. */
bool runtime_option_is_tunable(const char *name);
bool runtime_option_is_on(char **environment, const char *name);

/* These take a list such as g_get_environ() gives, and return it changed. */
char **runtime_option_set(char **environment, const char *name, const char *value);
char **runtime_options_apply(char **environment, char *const *options);

#endif
