/* See trace.h. */
#include "core/trace.h"

#include "core/worker.h"
#include "vdso/ticks.h"

/* The first workers do most of the switching; later ones mostly sit in blocking calls. */
enum { LARGE_RINGS = 32, LARGE_RING = 1 << 15, SMALL_RINGS = 1024, SMALL_RING = 1 << 9 };
enum { RINGS = LARGE_RINGS + SMALL_RINGS };

struct ring {
	_Alignas(CACHE_LINE) _Atomic uint32_t written; /* its worker advances it */
	uint32_t size;
	uint64_t lost; /* its worker only, as is the next */
	int32_t running;
	struct trace_entry *entries;
	_Atomic uint32_t drained; /* the reader advances it */
};

static struct recorder {
	_Atomic uint32_t rings_taken;
	_Atomic uint64_t lost_without_ring;
	struct ring rings[RINGS];
	struct trace_entry large[LARGE_RINGS][LARGE_RING], small[SMALL_RINGS][SMALL_RING];
	uint32_t name_hashes[THREAD_SLOTS]; /* of the last name recorded; whoever runs the thread */
} * recorder;

bool trace_enabled;

bool trace_start(void)
{
	recorder = pages_map(sizeof(*recorder));
	trace_enabled = recorder;
	return trace_enabled;
}

void trace_forget(void)
{
	if (!recorder)
		return;
	trace_enabled = false;
	pages_unmap(recorder, sizeof(*recorder));
	recorder = NULL;
}

static struct ring *own_ring(struct worker *self)
{
	if (likely(self->trace) || recorder->rings_taken >= RINGS)
		return self->trace;
	uint32_t index = recorder->rings_taken++;

	if (index >= RINGS)
		return NULL;
	struct ring *ring = &recorder->rings[index];
	bool large = index < LARGE_RINGS;

	ring->size = large ? LARGE_RING : SMALL_RING;
	ring->entries = large ? recorder->large[index] : recorder->small[index - LARGE_RINGS];
	return self->trace = ring;
}

static enum trace_cause cause_of(enum counter counter)
{
	static const uint8_t causes[COUNTER_COUNT] = {
		[COUNT_SWITCHES_PARK] = CAUSE_PARK,	  [COUNT_SWITCHES_YIELD] = CAUSE_YIELD,
		[COUNT_SWITCHES_BUDGET] = CAUSE_BUDGET,	  [COUNT_SWITCHES_PREEMPT] = CAUSE_PREEMPT,
		[COUNT_SWITCHES_MIGRATE] = CAUSE_MIGRATE, [COUNT_SWITCHES_EXIT] = CAUSE_EXIT,
	};

	return causes[counter];
}

static bool name_is_news(const struct thread *thread, int32_t id)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t words[2];

	memcpy(words, thread->name, sizeof(words));
	uint64_t mixed = (words[0] ^ (uint32_t)id) * odd;
	uint32_t hash = ((mixed >> 32 | mixed << 32) ^ words[1]) * odd >> 32;
	bool news = recorder->name_hashes[thread->slot] != hash;

	recorder->name_hashes[thread->slot] = hash;
	return news;
}

void trace_record(enum trace_event event, const struct thread *thread, uint64_t argument)
{
	enum { MOST_ENTRIES = 3 }; /* a loss, a name and the event */
	struct worker *self = this_worker();
	struct ring *ring = own_ring(self);

	if (!ring) {
		recorder->lost_without_ring++;
		return;
	}
	int32_t id = thread ? load_relaxed(thread->tid) : 0;

	if (event == TRACE_RUN)
		ring->running = id;
	else if (event == TRACE_STOP && !id) /* an ending thread has given it up */
		id = ring->running;
	uint32_t at = load_relaxed(ring->written), mask = ring->size - 1;
	/* Acquire: the reader is done with the entries. Partner: the release in trace_drain(). */
	uint32_t room = ring->size - (at - load_acquire(ring->drained));

	/* After a loss, wait for room, so that the trace has few long gaps and not many short. */
	if (room < (ring->lost ? ring->size / 2 : MOST_ENTRIES)) {
		ring->lost++;
		return;
	}
	const struct thread *actor = worker_thread(self);
	struct trace_entry common = {0}, *entry;

	common.ticks = ticks_now();
	common.thread = id;
	common.worker = load_relaxed(self->tid);
	common.actor = actor ? load_relaxed(actor->tid) ?: ring->running : 0;
	if (ring->lost) {
		*(entry = &ring->entries[at++ & mask]) = common;
		entry->event = TRACE_LOST;
		entry->value = ring->lost;
		ring->lost = 0;
	}
	if (thread && (event == TRACE_RUN || event == TRACE_STOP) && name_is_news(thread, id)) {
		*(entry = &ring->entries[at++ & mask]) = common;
		entry->event = TRACE_NAME;
		memcpy(entry->name, thread->name, sizeof(entry->name));
	}
	*(entry = &ring->entries[at++ & mask]) = common;
	entry->event = event;
	entry->value = argument;
	if (thread && event == TRACE_STOP) {
		entry->cause = cause_of(argument);
		entry->reason = thread->reason;
		entry->value = load_relaxed(thread->wait_object);
	}
	store_release(ring->written, at); /* publishes the entries; partner: trace_drain() */
}

void trace_drain(void (*take)(const struct trace_entry *entries, size_t count, void *state),
		 void *state)
{
	for (uint32_t i = 0; i < min64(recorder->rings_taken, RINGS); i++) {
		struct ring *ring = &recorder->rings[i];
		uint32_t from = load_relaxed(ring->drained), to = load_acquire(ring->written);

		while (from != to) {
			uint32_t first = from & (ring->size - 1);
			uint32_t count = min64(to - from, ring->size - first);

			take(ring->entries + first, count, state);
			from += count;
			store_release(ring->drained, from); /* partner: trace_record() */
		}
	}
	struct trace_entry loss = {0};

	loss.ticks = ticks_now();
	loss.event = TRACE_LOST;
	loss.value = atomic_exchange(&recorder->lost_without_ring, 0);
	if (loss.value)
		take(&loss, 1, state);
}
