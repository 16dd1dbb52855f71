/* The two coarse clocks, without a call into the vDSO while they have not moved. */
#ifndef MN_VDSO_COARSE_CACHE_H
#define MN_VDSO_COARSE_CACHE_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define COARSE_CLOCKS 2 /* indexed from CLOCK_REALTIME_COARSE */
#define COARSE_NS_BITS 30

struct coarse_cache {
	/* The kernel writes what these point to. They change only while there is one thread. */
	alignas(64) const volatile uint32_t *sequence; /* odd during an update */
	const volatile struct timespec *kernel;

	_Atomic uint64_t answer[COARSE_CLOCKS]; /* the vDSO's latest, packed; anybody writes */
	uint64_t at_discovery[COARSE_CLOCKS];
};

extern struct coarse_cache coarse_cache __attribute__((visibility("hidden")));

/* Looks for the kernel's copy of the clocks in the pages just below `end`. Needs the vDSO. */
bool coarse_cache_start(const void *end);

/* Every read goes to the vDSO again. */
void coarse_cache_stop(void);

int coarse_cache_miss(clockid_t clock, struct timespec *time);

static inline uint64_t coarse_pack(struct timespec time)
{
	return (uint64_t)time.tv_sec << COARSE_NS_BITS | time.tv_nsec;
}

/* `clock` is one of the two coarse ids. Volatile keeps the loads in order, as x86 then does. */
static inline bool coarse_cache_hit(clockid_t clock, struct timespec *time)
{
	size_t index = (size_t)clock - CLOCK_REALTIME_COARSE;
	const volatile struct timespec *kernel = &coarse_cache.kernel[index];
	uint32_t sequence = *coarse_cache.sequence;

	time->tv_sec = kernel->tv_sec;
	time->tv_nsec = kernel->tv_nsec;
	return __builtin_expect(*coarse_cache.sequence == sequence && !(sequence & 1) &&
					coarse_pack(*time) ==
						atomic_load_explicit(&coarse_cache.answer[index],
								     memory_order_relaxed),
				1);
}

static inline int coarse_cache_read(clockid_t clock, struct timespec *time)
{
	struct timespec now;

	if (!coarse_cache_hit(clock, &now))
		return coarse_cache_miss(clock, time);
	*time = now;
	return 0;
}

/* Shaped like clock_gettime(), whose argument each already knows. */
int coarse_cache_realtime(clockid_t clock, struct timespec *time);
int coarse_cache_monotonic(clockid_t clock, struct timespec *time);

#endif
