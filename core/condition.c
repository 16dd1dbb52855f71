#include "core/condition.h"

static bool is_stand_in(struct thread *entry)
{
	return !load_relaxed(entry->tid);
}

/* A variable is aligned, so its two queues are distinct, and share a bucket. */
enum { LEAVING = 1 };

static bool is_leaving(struct thread *entry)
{
	return load_relaxed(entry->wait_object) & LEAVING;
}

static void join_leavers(struct futex_bucket *bucket, struct thread *entry)
{
	store_relaxed(entry->wait_object, load_relaxed(entry->wait_object) | LEAVING);
	futex_enqueue(bucket, entry, 0);
}

bool condition_leave(struct thread *entry)
{
	/* Always under the lock: the waker's claim must not come late, and end our next wait. */
	struct futex_bucket *bucket = futex_lock(load_relaxed(entry->wait_object));
	bool signalled = is_leaving(entry);

	futex_remove(bucket, entry);
	futex_unlock(bucket);
	if (is_stand_in(entry))
		thread_free(entry);
	return signalled;
}

struct thread *condition_leave_stand_in(struct thread *self)
{
	int32_t unused_tid;
	struct thread *stand_in = thread_allocate(&unused_tid);
	struct futex_bucket *bucket = futex_lock(load_relaxed(self->wait_object));

	/* In this order, so that condition_may_have_waiters() never finds the queue empty. */
	if (stand_in) {
		stand_in->next = self;
		store_relaxed(stand_in->wait_object, load_relaxed(self->wait_object));
		futex_enqueue(bucket, stand_in, 0);
	}
	futex_remove(bucket, self);
	futex_unlock(bucket);
	return stand_in;
}

bool condition_stop_waiting(struct thread *stand_in)
{
	struct futex_bucket *bucket = futex_lock(load_relaxed(stand_in->wait_object));
	bool signalled = is_leaving(stand_in);

	if (!signalled) {
		futex_remove(bucket, stand_in);
		join_leavers(bucket, stand_in);
	}
	futex_unlock(bucket);
	return signalled;
}

enum wait_state condition_wait_for(struct thread *stand_in, struct deadline deadline,
				   const _Atomic bool *give_up)
{
	struct thread *self = this_thread();

	park_prepare(self, WAIT_FUTEX, load_relaxed(stand_in->wait_object));
	full_fence(); /* partner: the claim in condition_wake() */
	if (!is_leaving(stand_in) && !load_relaxed(*give_up))
		return park(self, deadline);
	park_cancel(self);
	return WOKEN;
}

static bool is_in_handler(struct thread *entry)
{
	return is_stand_in(entry) && (load_relaxed(entry->next->wait) != WAITING ||
				      entry->next->wait_object != entry->wait_object);
}

/* As in glibc, a signal goes to a waiter that can act on it now, if there is one. */
static struct thread *take_one(struct futex_bucket *bucket, uintptr_t condition)
{
	struct thread *oldest = futex_take_oldest(bucket, condition), *entry = oldest;

	while (entry && unlikely(is_in_handler(entry))) {
		futex_enqueue(bucket, entry, 0);
		if ((entry = futex_take_oldest(bucket, condition)) == oldest)
			break;
	}
	return entry;
}

int condition_wake(uintptr_t condition, int at_most)
{
	struct futex_bucket *bucket = futex_lock(condition);
	int woken = 0;

	for (; woken < at_most; woken++) {
		struct thread *entry = at_most == 1 ? take_one(bucket, condition)
						    : futex_take_oldest(bucket, condition);

		if (!entry)
			break;
		if (likely(!is_stand_in(entry) && thread_claim(entry, WOKEN))) {
			thread_enqueue(entry, true);
			continue;
		}
		join_leavers(bucket, entry);
		/* A stand-in's thread may be in any wait; all survive an interruption. */
		if (is_stand_in(entry) && thread_claim(entry->next, INTERRUPTED))
			thread_enqueue(entry->next, true);
	}
	futex_unlock(bucket);
	this_worker()->counters[COUNT_FUTEX_WAKES] += woken;
	ask_for_help_if_needed();
	return woken;
}

bool condition_is_in_use(uintptr_t condition)
{
	struct futex_bucket *bucket = futex_lock(condition);
	bool in_use = futex_first_waiter(condition) || futex_first_waiter(condition | LEAVING);

	futex_unlock(bucket);
	return in_use;
}

void conditions_interrupt_all(void)
{
	full_fence(); /* the flag comes first; partner: the lock in condition_join() */
	for_each_thread (thread)
		if (thread->wait == WAITING && thread->reason == WAIT_FUTEX &&
		    thread_claim(thread, INTERRUPTED))
			thread_ready(thread, false);
}
