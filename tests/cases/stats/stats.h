/* Shared by the cases for the stats file. */
#ifndef CASE_STATS_H
#define CASE_STATS_H

#include <dirent.h>

#include "tests/cases/proc.h"
#include "tests/cases/relaunch.h"

enum { NOBODY = 65534 };

static inline void *nothing(void *arg)
{
	return arg;
}

static inline void run_threads(int count)
{
	run_all(count, nothing);
}

static inline long writer_of(const char *path)
{
	return access(path, F_OK) == 0 ? number_in(path, "\npid ") : 0;
}

static inline long threads_created(const char *path)
{
	return access(path, F_OK) == 0 ? number_in(path, "\nthreads_created_total ") : -1;
}

static inline int entries_in(const char *path)
{
	DIR *folder = opendir(path);
	int count = -2;
	CHECK(folder);
	while (readdir(folder))
		count++;
	OK(closedir(folder));
	return count;
}

#endif
