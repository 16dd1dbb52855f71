/*
 * Remembers the vDSO's coarse answers for as long as they hold.
 *
 * A coarse read is two loads, and nearly all its cost is entering and leaving the vDSO. The kernel
 * keeps the values in a page below the image, at a place that is no interface and that moves
 * between releases. So we find it by its content, and never believe it: a time is returned only if
 * the page shows it now and the vDSO has given that very answer. A page that is not what we took
 * it for fails the comparison, and the vDSO answers as if there were no cache.
 */
#include "vdso/coarse_cache.h"

#include <errno.h>
#include <sys/user.h>

#include "vdso/vdso.h"
#include "x86/syscall.h"

#define PAGES_SEARCHED 8
#define SEARCH_TRIES 3
#define RECORD_ALIGNMENT 128 /* the record begins with its sequence count */
#define INVALID_HOW (-1)

_Static_assert(CLOCK_MONOTONIC_COARSE == CLOCK_REALTIME_COARSE + 1, "the ids index the cache");

static const uint32_t always_updating = 1;
static const struct timespec no_times[COARSE_CLOCKS];

struct coarse_cache coarse_cache = {.sequence = &always_updating, .kernel = no_times};

/* Some of these pages raise SIGBUS. The kernel fetches the mask before it looks at `how`. */
static bool is_readable(const void *page)
{
	return sys(SYS_rt_sigprocmask, INVALID_HOW, page, NULL, sizeof(uint64_t)) == -EINVAL;
}

static bool is_same(const volatile struct timespec *a, const struct timespec *b)
{
	return a->tv_sec == b->tv_sec && a->tv_nsec == b->tv_nsec;
}

static const struct timespec *search(const char *end, const struct timespec now[COARSE_CLOCKS])
{
	for (int i = 1; i <= PAGES_SEARCHED; i++) {
		const char *page = end - i * PAGE_SIZE;

		if (!is_readable(page))
			continue;
		for (size_t at = 0; at <= PAGE_SIZE - COARSE_CLOCKS * sizeof *now;
		     at += alignof(struct timespec)) {
			const struct timespec *times = (const void *)(page + at);

			if (is_same(&times[0], &now[0]) && is_same(&times[1], &now[1]))
				return times;
		}
	}
	return NULL;
}

bool coarse_cache_start(const void *end)
{
	for (int i = 0; i < SEARCH_TRIES; i++) {
		struct timespec now[COARSE_CLOCKS], later;

		vdso.clock_gettime(CLOCK_MONOTONIC_COARSE, &now[1]);
		vdso.clock_gettime(CLOCK_REALTIME_COARSE, &now[0]);

		const struct timespec *times = search(end, now);

		if (times) {
			coarse_cache = (struct coarse_cache){
				.sequence = (const void *)((uintptr_t)times & -RECORD_ALIGNMENT),
				.kernel = times,
				.at_discovery = {coarse_pack(now[0]), coarse_pack(now[1])},
			};
			return true;
		}
		vdso.clock_gettime(CLOCK_MONOTONIC_COARSE, &later);
		if (is_same(&later, &now[1]))
			break;
	}
	return false;
}

void coarse_cache_stop(void)
{
	coarse_cache.sequence = &always_updating;
	coarse_cache.kernel = no_times;
}

__attribute__((noinline)) int coarse_cache_miss(clockid_t clock, struct timespec *time)
{
	int index = clock - CLOCK_REALTIME_COARSE;

	vdso.clock_gettime(clock, time);

	uint64_t answer = coarse_pack(*time);

	/* What the search found may be a dead copy, which would show that one time for ever. */
	if (answer != coarse_cache.at_discovery[index] && answer != coarse_cache.answer[index])
		atomic_store_explicit(&coarse_cache.answer[index], answer, memory_order_relaxed);
	return 0;
}

int coarse_cache_realtime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	return coarse_cache_read(CLOCK_REALTIME_COARSE, time);
}

int coarse_cache_monotonic(clockid_t clock, struct timespec *time)
{
	(void)clock;
	return coarse_cache_read(CLOCK_MONOTONIC_COARSE, time);
}
