/*
 * Threads that wait alone. If nothing else runs during a thread's waits for a descriptor, the
 * poller only adds a syscall, and hides from the kernel who wakes whom, by which it chooses a CPU.
 * Such a thread waits in the kernel for a while. Few may, as each takes a kernel thread.
 */
#ifndef MN_CORE_SOLITUDE_H
#define MN_CORE_SOLITUDE_H

#include "core/poller.h"
#include "core/worker.h"

enum { SOLITARY_WAITS = 8 }; /* in a row */

struct solitude {
	struct worker *worker;
	uint64_t parks;
};

/* These two go around a wait for the poller. */
static inline struct solitude solitude_observe(void)
{
	struct worker *worker = this_worker();

	return (struct solitude){worker, worker->counters[COUNT_SWITCHES_PARK]};
}

static inline void solitude_judge(struct solitude before, bool woken)
{
	struct solitude after = solitude_observe();
	struct thread *self = worker_thread(after.worker);
	bool alone = woken && after.worker == before.worker && after.parks == before.parks + 1;

	self->solitary_waits = alone ? self->solitary_waits + 1 : 0;
}

static inline bool thread_is_solitary(const struct thread *thread)
{
	return thread->solitary_waits >= SOLITARY_WAITS;
}

void solitude_init(void);
/* If this returns true, make the real call, and then call solitude_end(). */
bool solitude_begin(struct pollable *pollable, int fd);
void solitude_end(void);

#endif
