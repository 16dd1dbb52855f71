/*
 * Parking: the one way in which a thread waits.
 *
 * The thread calls park_prepare(), makes itself findable, and calls park(). A waker, its timer and
 * a signal then race on one compare-and-swap; the winner supplies the result and queues the thread,
 * even if it has not yet left its worker. Whoever picks it from the queue waits for that. The
 * thread unregisters itself afterwards.
 */
#ifndef MN_CORE_PARK_H
#define MN_CORE_PARK_H

#include "core/scheduler.h"
#include "core/trace.h"

/* A full fence, such as taking a lock, must come between this and park(). */
static inline void park_prepare(struct thread *self, enum wait_reason reason, uintptr_t object)
{
	self->reason = reason;
	store_relaxed(self->wait_object, object);
	store_release(self->wait, WAITING);
}

/* Gives up the wait. Returns AWAKE, or how someone has ended it already. */
enum wait_state park_cancel(struct thread *self);
enum wait_state park_until(struct thread *self, struct deadline deadline);

/* Returns WOKEN, TIMED_OUT or INTERRUPTED. An interruption need not leave a signal to deliver. */
static inline enum wait_state park(struct thread *self, struct deadline deadline)
{
	/* Partner: thread_interrupt() sets the bit before it looks at `wait`. */
	if (unlikely(load_relaxed(self->fiber.attention) & ATTENTION_SIGNAL))
		return park_cancel(self) ?: INTERRUPTED;
	self->preemptions = 0;
	self->waits++;
	if (deadline.ns != NEVER)
		return park_until(self, deadline);
	switch_away(self, COUNT_SWITCHES_PARK);
	return load_relaxed(self->wait);
}

/* Ends a thread's wait, if nobody else has. The caller must then queue it. */
static inline bool thread_claim(struct thread *thread, enum wait_state how)
{
	uint8_t waiting = WAITING;

	(void)perturb();
	if (!atomic_compare_exchange_strong(&thread->wait, &waiting, how))
		return false;
	trace(TRACE_WAKE, thread, how);
	return true;
}

/* Makes a thread notice `attention` soon, wherever it is. Only a signal ends a wait for it. */
void thread_interrupt(struct thread *thread, enum attention attention);

/* The monotonic time of a processor's first deadline. */
int64_t deadline_first(struct processor *processor);
/* Wakes the threads whose deadline has passed. */
void deadlines_expire(struct processor *processor);

#endif
