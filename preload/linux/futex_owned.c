/*
 * Futex words that hold their owner's thread id: priority-inheritance and robust mutexes.
 *
 * Unlocking hands the word to the oldest waiter. No priority is inherited, as the threads of the
 * pool all have the same.
 */
#include <linux/futex.h>

#include "core/park.h"
#include "preload/linux/calls.h"
#include "preload/linux/futex.h"
#include "preload/linux/shared_memory.h"
#include "preload/linux/signal.h"
#include "x86/user_memory.h"

enum { MUST_WAIT = 1, ENTRY_IS_PI = 1, LONGEST_CHAIN = 1024 };

static bool is_alive(uint32_t tid)
{
	struct thread *thread = tid_is_virtual(tid) ? thread_by_virtual_tid((int32_t)tid) : NULL;

	return thread ? (uint32_t)thread->tid == tid : tid_is_ours(tid);
}

/* Under the bucket's lock. Returns 0, -errno or MUST_WAIT. */
static long try_lock(uint32_t *word, uint32_t tid, bool only_try)
{
	uint32_t seen, old;

	if (!user_load32(word, &seen))
		return -EFAULT;
	for (;;) {
		uint32_t owner = (old = seen) & FUTEX_TID_MASK, value = old | FUTEX_WAITERS;

		if (owner == tid)
			return -EDEADLK;
		if (!owner)
			value = tid | (old & FUTEX_OWNER_DIED) |
				(futex_first_waiter((uintptr_t)word) ? FUTEX_WAITERS : 0);
		else if (only_try)
			return -EAGAIN;
		if (!user_cas32(word, &seen, value))
			return -EFAULT;
		if (seen == old)
			return !owner ? 0 : is_alive(owner) ? MUST_WAIT : -ESRCH;
	}
}

/*
 * Whether the word's owner waits, through other owners, for `self`. Under tasks_lock no thread
 * begins such a wait, so one that is seen in it has released nothing since the walk began.
 */
static bool leads_back_to(struct thread *self, uint32_t *word)
{
	uint32_t value;

	for (int links = 0; links < LONGEST_CHAIN && user_load32(word, &value); links++) {
		struct task *owner =
			value & FUTEX_TID_MASK ? task_find(value & FUTEX_TID_MASK) : NULL;

		if (owner == task_of(self))
			return true;
		if (!owner || owner->thread.wait != WAITING)
			return false;
		word = (uint32_t *)owner->thread.wait_object;
		if (owner->thread.reason != WAIT_PI_FUTEX) /* last: it vouches for the other two */
			return false;
	}
	return false;
}

long futex_lock_pi(uint32_t *word, struct deadline deadline, bool only_try)
{
	struct thread *self = this_thread();

	tasks_lock_take();
	struct futex_bucket *bucket = futex_lock((uintptr_t)word);
	long result = try_lock(word, self->tid, only_try);

	if (result == MUST_WAIT && leads_back_to(self, word))
		result = -EDEADLK;
	if (result == MUST_WAIT) {
		park_prepare(self, WAIT_PI_FUTEX, (uintptr_t)word);
		futex_enqueue(bucket, self, FUTEX_BITSET_MATCH_ANY);
	}
	futex_unlock(bucket);
	tasks_lock_release();
	if (result != MUST_WAIT)
		return result;
	full_fence();
	result = futex_sleep(self, deadline);
	return result == -EINTR ? -ERESTARTNOINTR : result;
}

/* While the waiters bit is set, only the holder of the bucket's lock changes the word. */
static long hand_over(uint32_t *word, uint32_t owner, uint32_t marks)
{
	struct futex_bucket *bucket = futex_lock((uintptr_t)word);
	uint32_t value;
	long result = !user_load32(word, &value)	  ? -EFAULT
		      : (value & FUTEX_TID_MASK) != owner ? -EPERM
							  : 0;
	struct thread *heir = result == 0 ? futex_claim_one((uintptr_t)word) : NULL;

	if (result == 0 && !user_store32(word, marks | (heir ? heir->tid | FUTEX_WAITERS : 0)))
		result = -EFAULT;
	futex_unlock(bucket);
	if (heir)
		thread_ready(heir, true);
	return result;
}

long futex_unlock_pi(uint32_t *word)
{
	return hand_over(word, this_thread()->tid, 0);
}

static void owner_died(struct task *self, uintptr_t entry, long offset, bool in_progress)
{
	uint32_t *word = (uint32_t *)((entry & ~(uintptr_t)ENTRY_IS_PI) + offset), seen, old;
	struct worker *home = self->thread.home;
	bool pi = entry & ENTRY_IS_PI;

	if ((uintptr_t)word % sizeof *word || !user_load32(word, &seen))
		return;
	if (in_progress && !pi && !(seen & FUTEX_TID_MASK))
		futex_wake_one_anywhere(word); /* it had unlocked, but woken nobody yet */
	if (pi && !memory_may_be_shared(word)) {
		hand_over(word, self->thread.tid, FUTEX_OWNER_DIED);
		return;
	}
	do {
		int32_t owner = (int32_t)((old = seen) & FUTEX_TID_MASK);

		if ((owner != self->thread.tid && (!home || owner != home->tid)) ||
		    !user_cas32(word, &seen, (old & FUTEX_WAITERS) | FUTEX_OWNER_DIED))
			return;
	} while (seen != old);
	/* The kernel passes on a shared PI mutex when the home ends. */
	if (!pi && old & FUTEX_WAITERS)
		futex_wake_one_anywhere(word);
}

void robust_list_release(struct task *self)
{
	struct robust_list_head head;

	if (!self->robust_list || !user_copy(&head, self->robust_list, sizeof head))
		return;
	uint64_t entry = (uintptr_t)head.list.next, next,
		 in_progress = (uintptr_t)head.list_op_pending;

	for (int i = 0; i < ROBUST_LIST_LIMIT && entry != (uintptr_t)self->robust_list &&
			user_load64((void *)(entry & ~(uint64_t)ENTRY_IS_PI), &next);
	     i++, entry = next)
		if (entry != in_progress)
			owner_died(self, entry, head.futex_offset, false);
	if (in_progress)
		owner_died(self, in_progress, head.futex_offset, true);
	/* The home outlives the thread's memory by a moment. */
	if (self->thread.pins & PIN_BIT(PIN_SHARED_LOCK))
		sys(SYS_set_robust_list, NULL, sizeof head);
}

long serve_set_robust_list(struct call *call)
{
	struct task *self = this_task();

	if (call->arg[1] != sizeof(struct robust_list_head))
		return -EINVAL;
	self->robust_list = (void *)call->arg[0];
	return unlikely(self->thread.pins & PIN_BIT(PIN_SHARED_LOCK)) ? plain_call(call) : 0;
}

long serve_get_robust_list(struct call *call)
{
	int tid = (int)call->arg[0];

	if (tid && !tid_is_ours(tid))
		return plain_call(call);
	tasks_lock_take();
	struct task *task = tid ? task_find(tid) : this_task();
	void *list = task ? task->robust_list : NULL;

	tasks_lock_release();
	if (!task)
		return -ESRCH;
	return user_store64((void *)call->arg[2], sizeof(struct robust_list_head)) &&
			       user_store64((void *)call->arg[1], (uintptr_t)list)
		       ? 0
		       : -EFAULT;
}
