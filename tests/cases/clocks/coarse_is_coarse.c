/*
 * Coarse mode begins with the first thread, without a step back, and then moves by ticks.
 * @preloaded-only
 * @env MNTHREAD_CLOCK=coarse
 */
#include "tests/cases/clocks/clocks.h"

#include <sys/auxv.h>

enum { READS = 10000 };

static void check_coarse(clockid_t clock, clockid_t coarse)
{
	struct timespec resolution, expected;
	int repeats = 0;
	int64_t last = 0;

	OK(clock_getres(clock, &resolution));
	OK(clock_getres(coarse, &expected));
	CHECK(to_ns(resolution) == to_ns(expected));
	for (int i = 0; i < READS; i++) {
		int64_t tick = clock_ns(coarse), now = clock_ns(clock);

		CHECK(tick <= now && now <= kernel_ns(clock));
		repeats += now == last;
		last = now;
	}
	CHECK(repeats > READS / 2);
}

int main(void)
{
	struct timeval micro;
	struct timespec nano;

	if (!getauxval(AT_SYSINFO_EHDR))
		SKIP("coarse time needs the vDSO");
	check_wall_time();

	int64_t wall = clock_ns(CLOCK_REALTIME), monotonic = clock_ns(CLOCK_MONOTONIC);

	start_first_thread();
	CHECK(clock_ns(CLOCK_REALTIME) >= wall && clock_ns(CLOCK_MONOTONIC) >= monotonic);
	check_coarse(CLOCK_REALTIME, CLOCK_REALTIME_COARSE);
	check_coarse(CLOCK_MONOTONIC, CLOCK_MONOTONIC_COARSE);

	/* No function may run ahead of the others. */
	for (int i = 0; i < READS; i++) {
		wall = clock_ns(CLOCK_REALTIME);
		OK(gettimeofday(&micro, NULL));
		CHECK(timespec_get(&nano, TIME_UTC) == TIME_UTC);

		int64_t us = micro.tv_sec * 1000000LL + micro.tv_usec, seconds = time(NULL);

		CHECK(wall / 1000 <= us && us <= to_ns(nano) / 1000 && nano.tv_sec <= seconds);
		CHECK(to_ns(nano) <= clock_ns(CLOCK_REALTIME));
	}
}
