/*
 * The runtime's locks. They are held briefly and never across a switch, so a waiter spins, and
 * yields or naps only in case the kernel has descheduled the holder. Release is a plain store: a
 * lock that woke its waiters would need a second atomic instruction on every futex call.
 */
#ifndef MN_CORE_LOCK_H
#define MN_CORE_LOCK_H

#include "core/base.h"

/* A lock may be taken only while all that are held have a lower rank. Debug builds check this. */
enum lock_rank {
	RANK_CREDENTIALS,
	RANK_REWRITE,
	RANK_OWN_DESCRIPTORS,
	RANK_TASKS,
	RANK_FUTEX,
	RANK_FUTEX_SECOND,
	RANK_POLLABLE,
	RANK_TIMERS,
	RANK_MONITOR_CALL,
	RANK_WORKERS,
	RANK_SCHEDULER,
	RANK_MAGAZINE,
	RANK_DEPOT,
	RANK_LEAF,
};

struct lock {
	_Atomic uint32_t held;
};

/* One step of waiting for another kernel thread. `steps` starts at zero. */
void back_off(unsigned *steps);
void lock_wait(struct lock *lock);

#ifdef NDEBUG
#define lock_note_taken(rank) ((void)(rank))
#define lock_note_released(rank) ((void)(rank))
#else
void lock_note_taken(enum lock_rank rank);
void lock_note_released(enum lock_rank rank);
#endif

/* Also a full fence, which callers rely on. */
static inline void lock_take(struct lock *lock, enum lock_rank rank)
{
	lock_note_taken(rank);
	if (unlikely(atomic_exchange(&lock->held, 1)))
		lock_wait(lock);
}

static inline void lock_release(struct lock *lock, enum lock_rank rank)
{
	lock_note_released(rank);
	store_release(lock->held, 0); /* partner: the exchange in lock_take() */
}

#endif
