/*
 * A processor's run queue: a ring, and a few run-next slots that go ahead of it. With several, a
 * thread and the handful that it starts or wakes finish together, while their data is in the cache.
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

#ifndef RUN_NEXT_SLOTS
#define RUN_NEXT_SLOTS 8
#endif

struct thread;

struct ring_ends {
	_Atomic uint32_t head; /* anyone advances it */
	_Atomic uint32_t tail; /* the owner advances it */
};

typedef _Atomic(struct thread *) ring_slot;

struct run_queue {
	struct ring_ends next_ends, ends;
	ring_slot next[RUN_NEXT_SLOTS];
	ring_slot ring[RUN_QUEUE_SLOTS];
};

static inline uint32_t ring_length(struct ring_ends *ends)
{
	uint32_t head = load_acquire(ends->head);

	return load_acquire(ends->tail) - head;
}

static inline bool ring_push(struct ring_ends *ends, ring_slot *slots, uint32_t size,
			     struct thread *thread)
{
	uint32_t tail = load_relaxed(ends->tail);

	/* Acquire: takers have read the slot that we reuse. Partner: their swap of head. */
	if (tail - load_acquire(ends->head) == size)
		return false;
	store_relaxed(slots[tail % size], thread);
	store_release(ends->tail, tail + 1); /* publishes the slot; partner: loads of tail */
	return true;
}

static inline struct thread *ring_take(struct ring_ends *ends, ring_slot *slots, uint32_t size)
{
	uint32_t head = load_acquire(ends->head);

	while (head != load_acquire(ends->tail)) {
		struct thread *thread = load_relaxed(slots[head % size]);

		if (atomic_compare_exchange_weak(&ends->head, &head, head + 1))
			return thread;
	}
	return NULL;
}

static inline uint32_t run_queue_ring_length(struct run_queue *queue)
{
	return ring_length(&queue->ends);
}

static inline uint32_t run_queue_length(struct run_queue *queue)
{
	return ring_length(&queue->next_ends) + ring_length(&queue->ends);
}

static inline bool run_queue_is_empty(struct run_queue *queue)
{
	return run_queue_length(queue) == 0;
}

/* These two are the owner's only. They return false if there is no room. */
static inline bool run_queue_push(struct run_queue *queue, struct thread *thread)
{
	return ring_push(&queue->ends, queue->ring, RUN_QUEUE_SLOTS, thread);
}

static inline bool run_queue_push_next(struct run_queue *queue, struct thread *thread)
{
	return ring_push(&queue->next_ends, queue->next, RUN_NEXT_SLOTS, thread);
}

static inline struct thread *run_queue_take_next(struct run_queue *queue)
{
	return ring_take(&queue->next_ends, queue->next, RUN_NEXT_SLOTS);
}

static inline struct thread *run_queue_take_oldest(struct run_queue *queue)
{
	return ring_take(&queue->ends, queue->ring, RUN_QUEUE_SLOTS);
}

static inline struct thread *run_queue_take(struct run_queue *queue)
{
	struct thread *thread = run_queue_take_next(queue);

	return thread ? thread : run_queue_take_oldest(queue);
}

/* The thread that is `place` from the ring's head, or NULL. Only a hint, as it may be stolen. */
static inline struct thread *run_queue_peek(struct run_queue *queue, uint32_t place)
{
	uint32_t head = load_relaxed(queue->ends.head);

	if (load_relaxed(queue->ends.tail) - head <= place)
		return NULL;
	return load_relaxed(queue->ring[(head + place) % RUN_QUEUE_SLOTS]);
}

/* Moves the older half of the victim's ring to the caller's own, which must be empty. */
static inline uint32_t run_queue_steal(struct run_queue *own, struct run_queue *victim)
{
	uint32_t tail = load_relaxed(own->ends.tail);

	for (;;) {
		uint32_t head = load_acquire(victim->ends.head);
		uint32_t length = load_acquire(victim->ends.tail) - head;
		uint32_t count = length - length / 2;

		if (length == 0)
			return 0;
		if (length > RUN_QUEUE_SLOTS) /* head moved between the two loads */
			continue;
		for (uint32_t i = 0; i < count; i++)
			store_relaxed(own->ring[(tail + i) % RUN_QUEUE_SLOTS],
				      load_relaxed(victim->ring[(head + i) % RUN_QUEUE_SLOTS]));
		if (atomic_compare_exchange_weak(&victim->ends.head, &head, head + count)) {
			store_release(own->ends.tail, tail + count);
			return count;
		}
	}
}

#endif
