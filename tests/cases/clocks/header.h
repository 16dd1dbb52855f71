/* What mnthread.h promises with the library and without, for each way of building a program. */
#ifndef HEADER_H
#define HEADER_H

#include "tests/cases/clocks/clocks.h"

#include "preload/mnthread.h"

static inline void check_pair(struct mnthread_time (*read)(void), clockid_t wall_clock,
			      clockid_t monotonic_clock)
{
	int64_t wall = kernel_ns(wall_clock), monotonic = kernel_ns(monotonic_clock);
	struct mnthread_time now = read();

	CHECK(wall <= now.wall_ns && now.wall_ns <= kernel_ns(wall_clock));
	CHECK(monotonic <= now.monotonic_ns && now.monotonic_ns <= kernel_ns(monotonic_clock));
}

/* Clock reads bracket each end, so a delay anywhere only widens what is allowed. */
static inline void check_cputicks(void)
{
	int64_t outer = -kernel_ns(CLOCK_MONOTONIC);
	uint64_t ticks = -mnthread_cputicks();
	int64_t inner = -kernel_ns(CLOCK_MONOTONIC);

	sleep_ms(20);
	inner += kernel_ns(CLOCK_MONOTONIC);
	ticks += mnthread_cputicks();
	outer += kernel_ns(CLOCK_MONOTONIC);

	double ns = 1e9 * (double)ticks / (double)mnthread_cputicks_per_second();

	CHECK(0.98 * (double)inner <= ns && ns <= 1.02 * (double)outer);
}

static inline void *check_in_thread(void *argument)
{
	for (int i = 0; i < 2000; i++) {
		check_pair(mnthread_now, CLOCK_REALTIME, CLOCK_MONOTONIC);
		check_pair(mnthread_now_coarse, CLOCK_REALTIME_COARSE, CLOCK_MONOTONIC_COARSE);
	}
	check_cputicks();
	return argument;
}

static inline void check_header(void)
{
	const char *preload = getenv("LD_PRELOAD");

	check_in_thread(NULL);
	CHECK(!mnthread_active());
	run_all(4, check_in_thread);
	CHECK(!mnthread_active() == !(preload && strstr(preload, "mnthread")));
	OK(mnthread_pin());
	OK(mnthread_unpin());
}

#endif
