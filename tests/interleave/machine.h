/*
 * Puts the runtime on the explorer's CPUs, by replacing what it writes in assembly. A check
 * includes this first, and then the source files that it tests.
 */
#ifndef MN_TESTS_INTERLEAVE_MACHINE_H
#define MN_TESTS_INTERLEAVE_MACHINE_H

#define RUN_QUEUE_SLOTS 4
#define RUN_NEXT_SLOTS 1
#define FUTEX_BUCKET_BITS 1

#include "core/lock.h"
#include "tests/interleave/explorer.h"
#include "x86/user_memory.h"

static inline void *simulated_local(long offset);

#define local_pointer simulated_local
#define full_fence cpu_fence
#define lock_take(lock, rank) cpu_take_lock(&(lock)->held)
#define lock_release(lock, rank) cpu_release_lock(&(lock)->held)
#define cpu_pause() ((void)0)
#define user_load32(address, value) (*(value) = load_acquire(*(_Atomic uint32_t *)(address)), true)

#include "core/trace.h"
#include "core/worker.h"

#define trace(event, thread, argument) ((void)0)

/* Each CPU is one worker. */
static struct worker workers[MOST_CPUS];

static inline void *simulated_local(long offset)
{
	struct worker *worker = &workers[cpu_index()];

	return offset == LOCAL_SELF ? (void *)worker : worker_thread(worker);
}

static inline void workers_set_up(void)
{
	for (int i = 0; i < MOST_CPUS; i++) {
		workers[i].role = WORKER_POOL;
		ignore_memory(workers[i].counters, sizeof workers[i].counters);
	}
}

#endif
