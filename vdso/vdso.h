/* The kernel's time functions that run in user space. */
#ifndef MN_VDSO_VDSO_H
#define MN_VDSO_VDSO_H

#include <stdbool.h>
#include <sys/time.h>
#include <time.h>

/* Each is NULL until vdso_init(), and stays so if the kernel lacks it. None sets errno. */
struct vdso {
	const void *image;
	int (*clock_gettime)(clockid_t clock, struct timespec *time);
	int (*clock_getres)(clockid_t clock, struct timespec *resolution);
	int (*gettimeofday)(struct timeval *time, void *zone);
	time_t (*time)(time_t *seconds);
};

extern struct vdso vdso __attribute__((visibility("hidden")));

/* Allocates nothing, so a constructor may call it. Only one thread may be in the library. */
void vdso_init(void);

static inline bool vdso_is_coarse(clockid_t clock)
{
	return clock == CLOCK_REALTIME_COARSE || clock == CLOCK_MONOTONIC_COARSE;
}

/* For any other clock the vDSO makes a syscall of its own. */
static inline bool vdso_knows(clockid_t clock)
{
	return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC || vdso_is_coarse(clock) ||
	       clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_BOOTTIME || clock == CLOCK_TAI;
}

#endif
