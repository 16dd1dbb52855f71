/*
 * The futex table: who waits at which address of private memory.
 *
 * A bucket chains addresses, and each address has its own queue, so that a million waiters on one
 * semaphore do not slow down a neighbour. The table never reads the futex word: its users do, under
 * the bucket's lock.
 */
#ifndef MN_CORE_FUTEX_TABLE_H
#define MN_CORE_FUTEX_TABLE_H

#include "core/lock.h"
#include "core/thread.h"

#ifndef FUTEX_BUCKET_BITS
#define FUTEX_BUCKET_BITS 16
#endif

struct futex_bucket {
	struct lock lock;
	_Atomic(struct thread *) first; /* the oldest waiter of its first address */
};

extern INTERNAL struct futex_bucket *futex_buckets;

bool futex_table_init(void);

static inline struct futex_bucket *futex_bucket_of(uintptr_t address)
{
	/* Words of one cache line share a line of buckets. */
	uint64_t line = (address / CACHE_LINE * 0x9e3779b97f4a7c15U) >> (64 - FUTEX_BUCKET_BITS);

	return &futex_buckets[(line ^ address / 4 % 4) % (1U << FUTEX_BUCKET_BITS)];
}

static inline struct futex_bucket *futex_lock(uintptr_t address)
{
	struct futex_bucket *bucket = futex_bucket_of(address);

	lock_take(&bucket->lock, RANK_FUTEX);
	return bucket;
}

static inline void futex_unlock(struct futex_bucket *bucket)
{
	lock_release(&bucket->lock, RANK_FUTEX);
}

void futex_lock_both(uintptr_t a, uintptr_t b);
void futex_unlock_both(uintptr_t a, uintptr_t b);

/* Under the lock of the address's bucket. */
void futex_enqueue(struct futex_bucket *bucket, struct thread *thread, uint32_t bits);
void futex_remove(struct futex_bucket *bucket, struct thread *thread);
/* Takes the oldest waiter out of the table, even if its wait is over. NULL if there is none. */
struct thread *futex_take_oldest(struct futex_bucket *bucket, uintptr_t address);
struct thread *futex_first_waiter(uintptr_t address);
/* Takes the oldest waiter that can still be woken out of the table. The caller must queue it. */
struct thread *futex_claim_one(uintptr_t address);
/* These return how many. After waking, call ask_for_help_if_needed() without the lock. */
int futex_wake_locked(uintptr_t address, int at_most, uint32_t bits);
int futex_move_locked(uintptr_t from, uintptr_t to, int at_most);

int futex_wake(uintptr_t address, int at_most, uint32_t bits);
/* For a waiter that was not woken through the table. */
void futex_leave(struct thread *self);

#endif
