/* What the benchmarks and random programs need: a check that is never compiled out, and a clock. */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MUST(ok) ((ok) ? (void)0 : must_failed(__FILE__, __LINE__, #ok))

static inline _Noreturn void must_failed(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: failed: %s (errno %d)\n", file, line, condition, errno);
	_Exit(1);
}

static inline double now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline struct timespec from_now(clockid_t clock, long nanoseconds)
{
	struct timespec now;
	clock_gettime(clock, &now);
	nanoseconds += now.tv_nsec;
	return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

/* A positive number from the command line; anything else ends the program. */
static inline long positive_argument(const char *text)
{
	char *end;
	errno = 0;
	long value = strtol(text, &end, 10);
	if (value < 1 || *end || errno) {
		fprintf(stderr, "%s: '%s' is not a positive number\n",
			program_invocation_short_name, text);
		exit(2);
	}
	return value;
}
