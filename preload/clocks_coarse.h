/* The readers of MNTHREAD_CLOCK=coarse. They need the vDSO. */
#ifndef MN_PRELOAD_CLOCKS_COARSE_H
#define MN_PRELOAD_CLOCKS_COARSE_H

#include <time.h>

/* The kernel's coarse form of CLOCK_REALTIME or CLOCK_MONOTONIC. */
static inline clockid_t coarse_id(clockid_t clock)
{
	return clock == CLOCK_REALTIME ? CLOCK_REALTIME_COARSE : CLOCK_MONOTONIC_COARSE;
}

/* Makes the next read of each clock a precise one, so that none precedes an earlier reading. */
void coarse_reset(void);

/* Shaped like clock_gettime(), whose argument each already knows. */
int coarse_realtime(clockid_t clock, struct timespec *time);
int coarse_monotonic(clockid_t clock, struct timespec *time);

#endif
