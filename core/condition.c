#include "core/condition.h"

static bool is_stand_in(struct thread *entry)
{
	return !load_relaxed(entry->tid);
}

/* Returns whether the entry was still queued. Then its successor, if any, is queued instead. */
static bool replace(struct thread *entry, struct thread *successor)
{
	struct futex_bucket *bucket = futex_lock(load_relaxed(entry->wait_object));
	bool queued = load_relaxed(entry->in_futex_table);

	/* In this order, so that condition_may_have_waiters() never finds the queue empty. */
	if (queued && successor)
		futex_enqueue(bucket, successor, 0);
	if (queued)
		futex_remove(bucket, entry);
	futex_unlock(bucket);
	return queued;
}

bool condition_leave(struct thread *entry)
{
	/* Always under the lock: the waker's claim must not come late, and end our next wait. */
	bool signalled = !replace(entry, NULL);

	if (is_stand_in(entry))
		thread_free(entry);
	return signalled;
}

struct thread *condition_leave_stand_in(struct thread *self)
{
	int32_t unused_tid;
	struct thread *stand_in = thread_allocate(&unused_tid);

	if (stand_in) {
		stand_in->next = self;
		store_relaxed(stand_in->wait_object, load_relaxed(self->wait_object));
	}
	if (replace(self, stand_in) || !stand_in)
		return stand_in;
	thread_free(stand_in);
	return NULL;
}

enum wait_state condition_wait_for(struct thread *stand_in, struct deadline deadline,
				   const _Atomic bool *give_up)
{
	struct thread *self = this_thread();

	park_prepare(self, WAIT_FUTEX, load_relaxed(stand_in->wait_object));
	full_fence(); /* partner: the claim in condition_wake() */
	if (load_relaxed(stand_in->in_futex_table) && !load_relaxed(*give_up))
		return park(self, deadline);
	park_cancel(self);
	return WOKEN;
}

int condition_wake(uintptr_t condition, int at_most)
{
	struct futex_bucket *bucket = futex_lock(condition);
	int woken = 0;

	for (struct thread *entry;
	     woken < at_most && (entry = futex_take_oldest(bucket, condition)); woken++) {
		/* A stand-in's thread may be in any wait; all survive an interruption. */
		struct thread *thread = is_stand_in(entry) ? entry->next : entry;

		if (thread_claim(thread, thread == entry ? WOKEN : INTERRUPTED))
			thread_enqueue(thread, true);
	}
	futex_unlock(bucket);
	this_worker()->counters[COUNT_FUTEX_WAKES] += woken;
	ask_for_help_if_needed();
	return woken;
}

void conditions_interrupt_all(void)
{
	full_fence(); /* the flag comes first; partner: the lock in condition_join() */
	for_each_thread (thread)
		if (thread->wait == WAITING && thread->reason == WAIT_FUTEX &&
		    thread_claim(thread, INTERRUPTED))
			thread_ready(thread, false);
}
