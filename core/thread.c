/*
 * Thread records and ids.
 *
 * An id is a slot and a generation. The low slots, which most programs stay within, leave more
 * bits to the generation, so that an id comes back no sooner than the kernel's would.
 */
#include "core/thread.h"

#include <sys/mman.h>

#include "core/scheduler.h"

enum {
	TIER_SHIFT = 26,
	CHUNKS = THREAD_SLOTS / THREADS_PER_CHUNK,
	CHUNK_SIZE = THREADS_PER_CHUNK * THREAD_RECORD_SIZE,
};

static const uint8_t slot_bits_of_tier[] = {0, 10, 15, 21};

/* Records that are in no cache. Those from `fresh` on are untouched zeroes. */
struct chunk {
	struct thread *released;
	uint16_t fresh, in_use;
	uint32_t generation; /* above any that its records had before they were zeroed */
};

struct thread_table thread_table;

static struct {
	struct lock lock;
	uint32_t first_with_room;
	struct chunk chunks[CHUNKS];
	struct depot depot;
} records;

static struct thread *allocate_from_chunks(void)
{
	struct thread *thread = NULL;
	uint32_t at;

	lock_take(&records.lock, RANK_LEAF);
	for (at = records.first_with_room; at < CHUNKS; at++)
		if (records.chunks[at].in_use < THREADS_PER_CHUNK)
			break;
	records.first_with_room = at;
	if (at < CHUNKS &&
	    (thread_table.chunks[at] || (thread_table.chunks[at] = pages_map(CHUNK_SIZE)))) {
		struct chunk *chunk = &records.chunks[at];

		chunk->in_use++;
		thread = chunk->released;
		if (thread) {
			chunk->released = thread->next;
		} else {
			uint32_t slot = at * THREADS_PER_CHUNK + chunk->fresh++;

			thread = thread_at(slot);
			thread->slot = slot;
			thread->generation = chunk->generation + process_id;
			thread_table.slots = max64(thread_table.slots, slot + 1);
		}
	}
	lock_release(&records.lock, RANK_LEAF);
	return thread;
}

static void release_to_chunk(void *record)
{
	struct thread *thread = record;
	uint32_t at = thread->slot / THREADS_PER_CHUNK;
	struct chunk *chunk = &records.chunks[at];

	lock_take(&records.lock, RANK_LEAF);
	chunk->generation = max64(chunk->generation, thread->generation - process_id);
	thread->next = chunk->released;
	chunk->released = thread;
	records.first_with_room = min64(records.first_with_room, at);
	if (--chunk->in_use == 0 &&
	    sys(SYS_madvise, thread_table.chunks[at], CHUNK_SIZE, MADV_DONTNEED) == 0) {
		chunk->released = NULL;
		chunk->fresh = 0;
	}
	lock_release(&records.lock, RANK_LEAF);
}

struct thread *threads_init(int pid)
{
	/* After a fork, the parent's threads are still here. */
	for (uint32_t at = 0; at < CHUNKS && thread_table.chunks[at]; at++) {
		pages_unmap(thread_table.chunks[at], CHUNK_SIZE);
		thread_table.chunks[at] = NULL;
		records.chunks[at] = (struct chunk){0};
	}
	thread_table.slots = records.first_with_room = 0;
	records.lock = (struct lock){0};
	records.depot = (struct depot){0};

	struct thread *main = allocate_from_chunks();

	if (main)
		main->tid = pid;
	return main;
}

static struct magazine *own_magazine(void)
{
	struct processor *processor = this_processor();

	return processor ? &processor->threads : NULL;
}

struct thread *thread_allocate(int32_t *tid)
{
	struct thread *thread = cache_take(&records.depot, own_magazine());
	uint32_t tier = 1;

	if (unlikely(!thread) && !(thread = allocate_from_chunks()))
		return NULL;
	while (tier + 1 < LENGTH(slot_bits_of_tier) && thread->slot >> slot_bits_of_tier[tier])
		tier++;
	uint32_t generation = ++thread->generation << slot_bits_of_tier[tier];

	*tid = (int32_t)(tier << TIER_SHIFT | generation % (1U << TIER_SHIFT) | thread->slot);
	return thread;
}

void thread_free(struct thread *thread)
{
	ASSERT(thread->tid == 0 && !thread->fiber.on_cpu);
	if (thread->slot != 0)
		cache_give(&records.depot, own_magazine(), thread, release_to_chunk);
}

struct thread *thread_by_virtual_tid(int32_t tid)
{
	uint32_t slot = tid % (1U << slot_bits_of_tier[tid >> TIER_SHIFT]);

	return slot < thread_table.slots ? thread_at(slot) : NULL;
}

struct thread *thread_from(uint32_t slot)
{
	for (; slot < thread_table.slots; slot++) {
		if (slot % THREADS_PER_CHUNK >= records.chunks[slot / THREADS_PER_CHUNK].fresh)
			slot |= THREADS_PER_CHUNK - 1;
		else if (load_acquire(thread_at(slot)->tid))
			return thread_at(slot);
	}
	return NULL;
}

bool threads_visit_depot(depot_visit_fn *visit)
{
	return visit(&records.depot, release_to_chunk);
}
