/* What the inspecting commands share in reading their command lines and wording their output. */
#ifndef MN_CLI_INSPECT_WORDS_H
#define MN_CLI_INSPECT_WORDS_H

#include <stdint.h>

#include "cli/common/problem.h"

/* Parses a command line that must have exactly one operand, and returns that. */
const char *parse_one_operand(char **argv, const char *operand, const char *summary,
			      const GOptionEntry *entries);

/* Returned by value, so that `duration(ns).text` can be an argument of printf. */
struct word {
	char text[32];
};

/* Such as 850ns, 12.3ms, 4.50s or 2h05m. */
struct word duration(int64_t ns);
struct word syscall_name(long number);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* A thread's name field, which may lack its terminator, as a string to free. */
char *name_from_field(const char *field);
/* Adds text, and blanks to fill that many columns of a terminal. */
void append_padded(GString *line, const char *text, int columns);

#endif
