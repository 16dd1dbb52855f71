/* Runs the case's own program again, with one argument, in another environment. */
#ifndef CASE_RELAUNCH_H
#define CASE_RELAUNCH_H

#include "tests/cases/case.h"
#include <sys/auxv.h>

/* Replaces this process. Each setting is "NAME=VALUE", or "NAME" to remove that variable. */
static inline void exec_self(char *const settings[])
{
	for (; *settings; settings++)
		OK(putenv(*settings));
	execl((const char *)getauxval(AT_EXECFN), "case", "again", NULL);
	CHECK(!"exec returned");
}

/* Starts a process that has no library preloaded, and gets fd as its standard input. */
static inline pid_t start_native_self(int fd)
{
	pid_t child = checked_fork();
	if (child == 0) {
		OK(dup2(fd, 0));
		exec_self((char *[]){"LD_PRELOAD", NULL});
	}

	return child;
}

/* Maps size bytes of fd, which start_native_self() lets another program map too. */
static inline void *map_shared(int fd, size_t size)
{
	OK(ftruncate(fd, size));
	void *p = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	CHECK(p != MAP_FAILED);
	return p;
}

struct outcome {
	int status; /* as from reap() */
	int lines;
	char errors[2048];
};

/* Calls prepare, unless it is null, just before exec. Collects the standard error. */
static inline struct outcome run_self(void (*prepare)(void), char *const settings[])
{
	struct outcome outcome = {0};
	int errors = memfd_create("errors", 0);
	pid_t child = checked_fork();
	if (child == 0) {
		CHECK(dup2(errors, 2) == 2);
		if (prepare)
			prepare();
		exec_self(settings);
	}

	outcome.status = reap(child);
	CHECK(pread(errors, outcome.errors, sizeof outcome.errors - 1, 0) >= 0);
	OK(close(errors));
	for (const char *c = outcome.errors; *c; c++)
		outcome.lines += *c == '\n';
	/* For the runner to show if the case fails. */
	dprintf(2, "status %d, output: %s\n", outcome.status, outcome.errors);
	return outcome;
}

#endif
