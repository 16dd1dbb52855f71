#include "core/futex_table.h"

#include "core/park.h"

#define TABLE_SIZE (sizeof *futex_buckets << FUTEX_BUCKET_BITS)

typedef _Atomic(struct thread *) chain_link;

struct futex_bucket *futex_buckets;

bool futex_table_init(void)
{
	if (futex_buckets)
		pages_unmap(futex_buckets, TABLE_SIZE);
	futex_buckets = pages_map(TABLE_SIZE);
	return futex_buckets;
}

static struct thread *waiter_of(struct link *link)
{
	return container_of(link, struct thread, futex_link);
}

/* The link that points to the address's oldest waiter, or the empty one at the chain's end. */
static chain_link *find(struct futex_bucket *bucket, uintptr_t address)
{
	chain_link *link = &bucket->first;

	for (struct thread *oldest;
	     (oldest = load_relaxed(*link)) && load_relaxed(oldest->wait_object) != address;)
		link = &oldest->next_address;
	return link;
}

void futex_enqueue(struct futex_bucket *bucket, struct thread *thread, uint32_t bits)
{
	chain_link *link = find(bucket, load_relaxed(thread->wait_object));
	struct thread *oldest = load_relaxed(*link);
	struct link *queue = oldest ? &oldest->futex_link : NULL;

	thread->futex_bits = bits;
	store_relaxed(thread->in_futex_table, true);
	list_append(&queue, &thread->futex_link);
	if (!oldest) {
		store_relaxed(thread->next_address, NULL);
		store_relaxed(*link, thread);
	}
}

static inline void dequeue(chain_link *link, struct thread *thread)
{
	struct thread *oldest = load_relaxed(*link);
	struct link *queue = &oldest->futex_link;

	list_remove(&queue, &thread->futex_link);
	if (thread == oldest) {
		struct thread *rest = load_relaxed(oldest->next_address);

		if (queue)
			store_relaxed(waiter_of(queue)->next_address, rest);
		store_relaxed(*link, queue ? waiter_of(queue) : rest);
	}
}

void futex_remove(struct futex_bucket *bucket, struct thread *thread)
{
	dequeue(find(bucket, load_relaxed(thread->wait_object)), thread);
	store_relaxed(thread->in_futex_table, false);
}

struct thread *futex_take_oldest(struct futex_bucket *bucket, uintptr_t address)
{
	chain_link *link = find(bucket, address);
	struct thread *oldest = load_relaxed(*link);

	if (oldest) {
		dequeue(link, oldest);
		store_relaxed(oldest->in_futex_table, false);
	}
	return oldest;
}

/* The waiter after `thread` at the same address, or NULL. */
static struct thread *younger(chain_link *link, struct thread *thread)
{
	struct thread *next = waiter_of(thread->futex_link.next);

	return next == load_relaxed(*link) ? NULL : next;
}

struct thread *futex_first_waiter(uintptr_t address)
{
	return load_relaxed(*find(futex_bucket_of(address), address));
}

/* A waiter that has timed out meanwhile stays, to take itself out, and uses up no wake-up. */
static bool claim(chain_link *link, struct thread *thread)
{
	if (!thread_claim(thread, WOKEN))
		return false;
	dequeue(link, thread);
	store_release(thread->in_futex_table, false);
	count(COUNT_FUTEX_WAKES);
	return true;
}

struct thread *futex_claim_one(uintptr_t address)
{
	chain_link *link = find(futex_bucket_of(address), address);
	struct thread *thread = load_relaxed(*link);

	while (thread && !claim(link, thread))
		thread = younger(link, thread);
	return thread;
}

int futex_wake_locked(uintptr_t address, int at_most, uint32_t bits)
{
	chain_link *link = find(futex_bucket_of(address), address);
	int woken = 0;

	for (struct thread *next, *thread = load_relaxed(*link); thread && woken < at_most;
	     thread = next) {
		next = younger(link, thread);
		if (thread->futex_bits & bits && claim(link, thread)) {
			thread_enqueue(thread, true);
			woken++;
		}
	}
	return woken;
}

int futex_move_locked(uintptr_t from, uintptr_t to, int at_most)
{
	chain_link *link = find(futex_bucket_of(from), from);
	int moved = 0;

	for (struct thread *next, *thread = load_relaxed(*link); thread && moved < at_most;
	     thread = next) {
		next = younger(link, thread);
		if (thread->wait != WAITING)
			continue;
		moved++;
		if (from == to)
			continue;
		dequeue(link, thread);
		store_relaxed(thread->wait_object, to);
		futex_enqueue(futex_bucket_of(to), thread, thread->futex_bits);
	}
	return moved;
}

int futex_wake(uintptr_t address, int at_most, uint32_t bits)
{
	struct futex_bucket *bucket = futex_bucket_of(address);

	if (!load_relaxed(bucket->first)) {
		/*
		 * The caller has changed the word. A waiter takes the lock and then reads the word,
		 * so after a fence either it sees the change or we see the lock or the waiter.
		 */
		full_fence();
		if (!load_acquire(bucket->lock.held) && !load_acquire(bucket->first))
			return 0;
	}
	lock_take(&bucket->lock, RANK_FUTEX);
	int woken = futex_wake_locked(address, at_most, bits);

	futex_unlock(bucket);
	if (woken)
		ask_for_help_if_needed();
	return woken;
}

void futex_leave(struct thread *self)
{
	while (load_acquire(self->in_futex_table)) {
		uintptr_t address = load_relaxed(self->wait_object);
		struct futex_bucket *bucket = futex_lock(address);

		/* We may have been moved to another address before we had the lock. */
		if (load_relaxed(self->wait_object) == address)
			futex_remove(bucket, self);
		futex_unlock(bucket);
	}
}

void futex_lock_both(uintptr_t a, uintptr_t b)
{
	struct futex_bucket *first = futex_bucket_of(a), *second = futex_bucket_of(b);

	lock_take(first < second ? &first->lock : &second->lock, RANK_FUTEX);
	if (first != second)
		lock_take(first < second ? &second->lock : &first->lock, RANK_FUTEX_SECOND);
}

void futex_unlock_both(uintptr_t a, uintptr_t b)
{
	struct futex_bucket *first = futex_bucket_of(a), *second = futex_bucket_of(b);

	if (first != second)
		lock_release(&second->lock, RANK_FUTEX_SECOND);
	futex_unlock(first);
}
