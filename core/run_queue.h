/*
 * A processor's run queue: a ring, and a run-next slot that goes ahead of it.
 *
 * Only the owner adds, so adding needs no atomic read-modify-write. The owner and thieves all take
 * from the head, by compare-and-swap. The queue never looks inside a thread.
 */
#ifndef MN_CORE_RUN_QUEUE_H
#define MN_CORE_RUN_QUEUE_H

#include "core/base.h"

#ifndef RUN_QUEUE_SLOTS
#define RUN_QUEUE_SLOTS 256
#endif

struct thread;

struct run_queue {
	_Atomic(struct thread *) next; /* the owner fills it; anyone empties it */
	_Atomic uint32_t head;	       /* anyone advances it */
	_Atomic uint32_t tail;	       /* the owner advances it */
	_Atomic(struct thread *) ring[RUN_QUEUE_SLOTS];
};

static inline uint32_t run_queue_ring_length(struct run_queue *queue)
{
	uint32_t head = load_acquire(queue->head);

	return load_acquire(queue->tail) - head;
}

static inline bool run_queue_is_empty(struct run_queue *queue)
{
	return !load_relaxed(queue->next) && run_queue_ring_length(queue) == 0;
}

/* Owner only. Returns false if the ring is full. */
static inline bool run_queue_push(struct run_queue *queue, struct thread *thread)
{
	uint32_t tail = load_relaxed(queue->tail);

	/* Acquire: takers have read the slot that we reuse. Partner: their swap of head. */
	if (tail - load_acquire(queue->head) == RUN_QUEUE_SLOTS)
		return false;
	store_relaxed(queue->ring[tail % RUN_QUEUE_SLOTS], thread);
	store_release(queue->tail, tail + 1); /* publishes the slot; partner: loads of tail */
	return true;
}

/* Owner only. Returns false if the slot is taken. */
static inline bool run_queue_push_next(struct run_queue *queue, struct thread *thread)
{
	if (load_relaxed(queue->next))
		return false;
	store_release(queue->next, thread); /* partner: the exchange that empties the slot */
	return true;
}

static inline struct thread *run_queue_take_next(struct run_queue *queue)
{
	return load_relaxed(queue->next) ? atomic_exchange(&queue->next, NULL) : NULL;
}

static inline struct thread *run_queue_take_oldest(struct run_queue *queue)
{
	uint32_t head = load_acquire(queue->head);

	while (head != load_acquire(queue->tail)) {
		struct thread *thread = load_relaxed(queue->ring[head % RUN_QUEUE_SLOTS]);

		if (atomic_compare_exchange_weak(&queue->head, &head, head + 1))
			return thread;
	}
	return NULL;
}

static inline struct thread *run_queue_take(struct run_queue *queue)
{
	struct thread *thread = run_queue_take_next(queue);

	return thread ? thread : run_queue_take_oldest(queue);
}

/* Moves the older half of the victim's ring to the caller's own, which must be empty. */
static inline uint32_t run_queue_steal(struct run_queue *own, struct run_queue *victim)
{
	uint32_t tail = load_relaxed(own->tail);

	for (;;) {
		uint32_t head = load_acquire(victim->head);
		uint32_t length = load_acquire(victim->tail) - head;
		uint32_t count = length - length / 2;

		if (length == 0)
			return 0;
		if (length > RUN_QUEUE_SLOTS) /* head moved between the two loads */
			continue;
		for (uint32_t i = 0; i < count; i++)
			store_relaxed(own->ring[(tail + i) % RUN_QUEUE_SLOTS],
				      load_relaxed(victim->ring[(head + i) % RUN_QUEUE_SLOTS]));
		if (atomic_compare_exchange_weak(&victim->head, &head, head + count)) {
			store_release(own->tail, tail + count);
			return count;
		}
	}
}

#endif
