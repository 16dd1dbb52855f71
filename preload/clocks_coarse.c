/*
 * Coarse time that agrees with the program's waits.
 *
 * The kernel's coarse clocks lag by up to two ticks, but waits end by the precise ones. Left at
 * that, a sleep would seem to end early, and a loop that waits for a deadline would spin until the
 * next tick. So each clock has a floor, raised to the precise time after such a wait, and a read
 * gives the later of the two. Neither ever decreases or passes the precise time, unless the clock
 * is stepped back, and then the floor is lowered.
 *
 * We rejected a floor for each thread: time would run backwards from one thread to the next.
 */
#include "preload/clocks_coarse.h"

#include <stdalign.h>
#include <stdatomic.h>

#include "preload/clocks.h"
#include "vdso/clock.h"
#include "vdso/coarse_cache.h"

/* Over two ticks at HZ=100. A floor further ahead than this is checked against precise time. */
#define LONGEST_LAG_NS 25000000

_Static_assert(CLOCK_REALTIME == 0 && CLOCK_MONOTONIC == 1, "the ids index the floors");

static struct {
	alignas(64) _Atomic int64_t ns[2]; /* any thread writes, by CAS */
} floors;

void coarse_reset(void)
{
	floors.ns[CLOCK_REALTIME] = floors.ns[CLOCK_MONOTONIC] = INT64_MAX;
}

static int64_t move_floor(clockid_t clock)
{
	int64_t floor = floors.ns[clock], now = clock_now(clock);

	/* The first value was stored before we read the clock: if it is later, that was a step. */
	while (!atomic_compare_exchange_strong(&floors.ns[clock], &floor, now) && floor < now)
		;
	return now;
}

void clocks_catch_up(void)
{
	move_floor(CLOCK_REALTIME);
	move_floor(CLOCK_MONOTONIC);
}

static __attribute__((noinline)) int lift(clockid_t clock, struct timespec *time, int64_t floor)
{
	bool doubtful = floor - timespec_to_ns(time) > LONGEST_LAG_NS;

	*time = ns_to_timespec(doubtful ? move_floor(clock) : floor);
	return 0;
}

static inline int read_coarse(clockid_t clock, struct timespec *time)
{
	coarse_cache_read(coarse_id(clock), time);

	int64_t floor = atomic_load_explicit(&floors.ns[clock], memory_order_relaxed);

	return __builtin_expect(timespec_to_ns(time) < floor, 0) ? lift(clock, time, floor) : 0;
}

int coarse_realtime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	return read_coarse(CLOCK_REALTIME, time);
}

int coarse_monotonic(clockid_t clock, struct timespec *time)
{
	(void)clock;
	return read_coarse(CLOCK_MONOTONIC, time);
}
