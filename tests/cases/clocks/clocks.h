/* Shared by the cases about clocks. */
#ifndef CLOCKS_H
#define CLOCKS_H

#include "tests/cases/case.h"

#include <sys/time.h>

static inline int64_t to_ns(struct timespec time)
{
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static inline struct timespec from_ns(int64_t ns)
{
	struct timespec time = {ns / 1000000000, ns % 1000000000};

	return time;
}

/* The time without libc's function or the library's. */
static inline int64_t kernel_ns(clockid_t clock)
{
	struct timespec now;

	OK(syscall(SYS_clock_gettime, clock, &now));
	return to_ns(now);
}

static inline void *do_nothing(void *argument)
{
	return argument;
}

/* M:N, and with it MNTHREAD_CLOCK, begins with the first thread. */
static inline void start_first_thread(void)
{
	join(spawn(do_nothing, 0));
}

/* Every function that tells the wall time tells the kernel's, to its own resolution. */
static inline void check_wall_time(void)
{
	struct timeval micro;
	struct timespec nano;
	time_t stored;
	int64_t tick = kernel_ns(CLOCK_REALTIME_COARSE), before = kernel_ns(CLOCK_REALTIME);
	int64_t now = clock_ns(CLOCK_REALTIME), seconds = time(&stored);

	OK(gettimeofday(&micro, NULL));
	CHECK(timespec_get(&nano, TIME_UTC) == TIME_UTC);

	int64_t after = kernel_ns(CLOCK_REALTIME), us = micro.tv_sec * 1000000LL + micro.tv_usec;

	CHECK(before <= now && now / 1000 <= us && us <= to_ns(nano) / 1000 &&
	      to_ns(nano) <= after);
	CHECK(seconds == stored && tick / 1000000000 <= seconds && seconds <= after / 1000000000);
}

#endif
