/* The kernel's clocks, for the runtime's own use: no errno, TLS or libc. */
#ifndef MN_VDSO_CLOCK_H
#define MN_VDSO_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND 1000000000L

static inline int64_t timespec_to_ns(const struct timespec *time)
{
	return time->tv_sec * NS_PER_SECOND + time->tv_nsec;
}

/* ns must not be negative. */
static inline struct timespec ns_to_timespec(int64_t ns)
{
	return (struct timespec){.tv_sec = ns / NS_PER_SECOND, .tv_nsec = ns % NS_PER_SECOND};
}

/*
 * Nanoseconds, or a negative errno for a clock that the kernel refuses. How much stack the vDSO
 * uses depends on how the kernel was built: call this on a worker's stack, never on a thread's.
 */
int64_t clock_now(clockid_t clock);

#endif
