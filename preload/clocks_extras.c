/* The library's side of the time functions in mnthread.h. They run on the caller's stack. */
#include "preload/clocks_fakers.h"
#include "preload/mnthread.h"
#include "vdso/clock.h"
#include "vdso/instant.h"
#include "vdso/ticks.h"

static struct mnthread_time to_public(struct instant now)
{
	return (struct mnthread_time){.wall_ns = now.wall_ns, .monotonic_ns = now.monotonic_ns};
}

struct mnthread_time mnthread_runtime_now(void)
{
	if (fakers_present)
		return mnthread_libc_time(CLOCK_REALTIME, CLOCK_MONOTONIC);
	return to_public(instant_now());
}

struct mnthread_time mnthread_runtime_now_coarse(void)
{
	if (fakers_present)
		return mnthread_libc_time(CLOCK_REALTIME_COARSE, CLOCK_MONOTONIC_COARSE);
	return to_public(instant_now_coarse());
}

uint64_t mnthread_runtime_cputicks(void)
{
	return ticks_now_ordered();
}

uint64_t mnthread_runtime_cputicks_per_second(void)
{
	ticks_init();
	ticks_calibrate();
	return ns_to_ticks(NS_PER_SECOND);
}
