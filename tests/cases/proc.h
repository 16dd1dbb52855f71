/* Reading /proc and other small files. */
#ifndef CASE_PROC_H
#define CASE_PROC_H

#include "tests/cases/case.h"

static inline void read_file(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY);
	ssize_t got = read(fd, text, size - 1);
	CHECK(got >= 0);
	text[got] = 0;
	OK(close(fd));
}

/* The number after key, such as "\nVmRSS:", in the file. */
static inline long number_in(const char *path, const char *key)
{
	char text[16384];
	read_file(path, text, sizeof text);
	const char *found = strstr(text, key);
	CHECK(found);
	return strtol(found + strlen(key), NULL, 10);
}

/* Resident memory and page tables. */
static inline long memory_kib(void)
{
	return number_in("/proc/self/status", "\nVmRSS:") +
	       number_in("/proc/self/status", "\nVmPTE:");
}

#endif
