/*
 * Queues of condition variables, kept in the futex table under the variable's address.
 *
 * No word records a signal, so leaving the queue is the signal: the waker takes the oldest entry
 * out even if its wait has just ended otherwise, and the waiter finds that under the lock. A thread
 * that must run a handler, which may itself wait, leaves a spare record in the queue as its
 * stand-in.
 *
 * An entry that was not simply woken moves to a second queue, of leavers. Its thread may yet be
 * cancelled and have to pass the signal on, so the variable must not be destroyed until it has
 * left.
 */
#ifndef MN_CORE_CONDITION_H
#define MN_CORE_CONDITION_H

#include "core/futex_table.h"
#include "core/park.h"

/* Exact for those that joined before the caller took their mutex. */
static inline bool condition_may_have_waiters(uintptr_t condition)
{
	return load_relaxed(futex_bucket_of(condition)->first);
}

/* park() must follow; unless that returns WOKEN, so must one of the next two. */
static inline void condition_join(struct thread *self, uintptr_t condition)
{
	park_prepare(self, WAIT_FUTEX, condition);
	struct futex_bucket *bucket = futex_lock(condition);

	futex_enqueue(bucket, self, 0); /* no bits, so no futex wake matches it */
	futex_unlock(bucket);
	count(COUNT_FUTEX_WAITS);
}

/* For the current thread or its stand-in, which is freed. Returns whether it had been signalled. */
bool condition_leave(struct thread *entry);
/* Returns NULL, and ends the wait, if memory is short. */
struct thread *condition_leave_stand_in(struct thread *self);
/* Makes it a leaver, which takes no signal. Returns whether it had been signalled. */
bool condition_stop_waiting(struct thread *stand_in);
/* Parks the caller. Returns WOKEN once the stand-in has been signalled or *give_up is set. */
enum wait_state condition_wait_for(struct thread *stand_in, struct deadline deadline,
				   const _Atomic bool *give_up);

/* Returns how many. */
int condition_wake(uintptr_t condition, int at_most);
/* Whether it has waiters or leavers. */
bool condition_is_in_use(uintptr_t condition);
/* Makes every waiter look at a flag that the caller has set, and that they read before parking. */
void conditions_interrupt_all(void);

#endif
