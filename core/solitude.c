#include "core/solitude.h"

#include "core/idle.h"

static _Atomic uint32_t kernel_waiters;

void solitude_init(void)
{
	kernel_waiters = 0;
}

bool solitude_begin(struct pollable *pollable, int fd)
{
	struct worker *worker = this_worker();
	struct processor *processor = worker->processor;
	struct thread *self = worker_thread(worker);

	if (!processor || !run_queue_is_empty(&processor->queue) || global_work_waits() ||
	    scheduler.starved || kernel_waiters >= scheduler.limit ||
	    !pollable_withdraw(pollable, fd)) {
		self->solitary_waits = 0;
		return false;
	}
	kernel_waiters++;
	self->solitary_waits++; /* it wraps, and the thread is judged anew */
	worker->processor = NULL;
	processor_abandon(processor);
	return true;
}

void solitude_end(void)
{
	kernel_waiters--;
	if (!processor_try_acquire(this_worker()))
		this_thread()->solitary_waits = 0;
}
