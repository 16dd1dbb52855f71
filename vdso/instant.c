/*
 * Two clocks from one read of the counter.
 *
 * Wall time is monotonic time plus an offset, which slewing leaves alone and only a step changes.
 * The two coarse clocks differ by exactly that offset, and cost no read of the counter. The kernel
 * moves the coarse monotonic clock on whenever it steps the time, so an offset is good for as long
 * as that clock shows the value at which it was measured.
 */
#include "vdso/instant.h"

#include <stdalign.h>
#include <stdatomic.h>

#include "vdso/clock.h"
#include "vdso/coarse_cache.h"
#include "vdso/vdso.h"

#define MEASURE_TRIES 3

/*
 * Anybody writes, about once a tick. There is no lock, which a signal handler or a fork could
 * find held: halves from two writers fail to match, unless they agree on the offset.
 */
static struct {
	alignas(64) _Atomic int64_t offset;
	_Atomic int64_t seal; /* offset ^ the coarse monotonic time at which it holds */
} cache;

/* Fails if the coarse clocks never hold still, as in sandboxes where they are precise. */
static __attribute__((noinline)) bool measure_offset(int64_t *tick, int64_t *offset)
{
	for (int i = 0; i < MEASURE_TRIES; i++) {
		int64_t before = *tick;

		*offset = clock_now(CLOCK_REALTIME_COARSE) - before;
		*tick = clock_now(CLOCK_MONOTONIC_COARSE);
		if (*tick == before) {
			atomic_store_explicit(&cache.offset, *offset, memory_order_relaxed);
			atomic_store_explicit(&cache.seal, *offset ^ *tick, memory_order_relaxed);
			return true;
		}
	}
	return false;
}

static inline int64_t read_tick(void)
{
	struct timespec tick;

	if (!vdso.clock_gettime)
		return clock_now(CLOCK_MONOTONIC_COARSE);
	coarse_cache_read(CLOCK_MONOTONIC_COARSE, &tick);
	return timespec_to_ns(&tick);
}

static inline bool read_offset(int64_t *tick, int64_t *offset)
{
	*tick = read_tick();
	*offset = atomic_load_explicit(&cache.offset, memory_order_relaxed);
	return (atomic_load_explicit(&cache.seal, memory_order_relaxed) ^ *offset) == *tick ||
	       measure_offset(tick, offset);
}

struct instant instant_now(void)
{
	int64_t tick, offset;
	bool exact = read_offset(&tick, &offset);
	int64_t now = clock_now(CLOCK_MONOTONIC);

	return (struct instant){exact ? now + offset : clock_now(CLOCK_REALTIME), now};
}

struct instant instant_now_coarse(void)
{
	int64_t tick, offset;
	bool exact = read_offset(&tick, &offset);

	return (struct instant){exact ? tick + offset : clock_now(CLOCK_REALTIME_COARSE), tick};
}
