/*
 * The wide benchmark: every way in which a program waits or calls into the kernel.
 *
 * A workload is a loop that each of its threads runs until a deadline. Only laps that end
 * inside a window after the warm-up count, so starting and stopping 20,000 threads is no part
 * of the figure. Threads read the clock themselves: a timekeeper thread could be starved by
 * the very load that it has to stop.
 */
#pragma once

#include "tests/bench/bench.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* The thread counts at which a workload makes sense: 2, 200 and 20,000; or, for those
 * that need a descriptor to each thread, a crowd of 10,000, which usual limits allow. */
enum { FEW = 1, MANY = 2, CROWD = 4, HUGE = 8, USUAL = FEW | MANY, ALL = USUAL | HUGE };

/* Operations in a lap, for those so cheap that reading the clock would show. */
enum { BATCH = 64 };

struct runner {
	_Alignas(64) long id;
	pthread_t thread;
	long laps;	 /* begun, in or out of the window */
	long timed_laps; /* ended in the window */
};

struct workload {
	const char *name;
	unsigned sizes;
	void (*body)(struct runner *self);
	void (*prepare)(void);	   /* optional; before any thread starts */
	void (*verify)(long laps); /* optional; after every thread has ended */
	const void *variant;	   /* for the functions above */
	long parameter;		   /* likewise */
	long batch;		   /* operations in a lap, if not 1 */
	long active;		   /* if set, all other threads stay parked */
	double (*measure)(void);   /* in place of body: does it all, and returns nanoseconds */
};

/* Each table ends with an empty row. */
extern const struct workload lock_workloads[], wait_workloads[], timer_workloads[],
	socket_workloads[], loop_workloads[], file_workloads[], call_workloads[],
	signal_workloads[], memory_workloads[], thread_workloads[], process_workloads[];

extern const struct workload *workload;
extern long thread_count;
extern struct runner *runners;

/* Ends a lap, and says whether to begin another. */
bool running(struct runner *self);

/* A body that calls the function in `variant` once, or `batch` times, in each lap. */
void repeat(struct runner *self);
#define REPEAT(function) .body = repeat, .variant = (const void *)(function)

/* Zeroed memory for one item per thread, aligned to a cache line. */
void *per_thread(size_t item_size);

/* In a pair, the even thread leads: it counts the laps and tells the other when to stop. */
static inline bool leads(const struct runner *self)
{
	return self->id % 2 == 0;
}
