/* The option cases run themselves again, as a threaded program that reports what it found. */
#ifndef CASE_PROBE_H
#define CASE_PROBE_H

#include "preload/mnthread.h"
#include "tests/cases/echo.h"
#include "tests/cases/proc.h"
#include "tests/cases/relaunch.h"

enum { RAN_MN = 10, RAN_NATIVELY = 11 };

static inline int probe(void)
{
	run_echoes();
	return mnthread_active() ? RAN_MN : RAN_NATIVELY;
}

/* The probe writes its stats to the file "stats" in the working directory. */
static inline struct outcome probe_with(char *setting)
{
	unlink("stats");
	return run_self(NULL, (char *[]){"MNTHREAD_STRICT", "MNTHREAD_WORKERS",
					 "MNTHREAD_STATS=stats", setting, NULL});
}

#endif
