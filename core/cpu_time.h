/*
 * A thread's CPU time: the ticks of its slices, checked against the kernel.
 *
 * Ticks also run while a worker is descheduled or blocked, which makes the slice long. So a long
 * slice is charged no more than the worker's kernel CPU clock has advanced since a recent mark,
 * less what the slices in between were charged.
 */
#ifndef MN_CORE_CPU_TIME_H
#define MN_CORE_CPU_TIME_H

#include <time.h>

#include "core/scheduler.h"

/* The id of a kernel thread's CPU clock. */
static inline clockid_t cpu_clock_of(int tid)
{
	return (clockid_t)(~(unsigned)tid << 3 | 6);
}

/* Sets a new mark, and returns the ticks of CPU time since the old one that nobody was charged. */
uint64_t cpu_time_mark(struct worker *self, uint64_t now);
/* Ticks of CPU time in the worker's current slice. */
uint64_t cpu_time_in_slice(struct worker *worker);
int64_t thread_cpu_ns(struct thread *thread);

#endif
