/*
 * The interposed time functions.
 *
 * Each is one jump through a table, in the usual case straight into the vDSO. The table starts out
 * filled with syscalls, so the functions work before the constructor has run, and every entry is
 * right at every moment, so they need no lock and are async-signal-safe.
 *
 * What the vDSO cannot answer goes to libc's syscall(). That sets errno, and it leads to the gate,
 * which knows a user-level thread's CPU clock where the kernel knows only the worker's.
 */
#include "preload/clocks.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/clocks_coarse.h"
#include "preload/clocks_fakers.h"
#include "vdso/clocksource.h"
#include "vdso/coarse_cache.h"
#include "vdso/vdso.h"

#define EXPORTED __attribute__((visibility("default")))
#define OTHER_CLOCKS (CLOCK_TAI + 1) /* the one slot for all higher and all negative ids */
#define NS_PER_US 1000

typedef int clock_function(clockid_t clock, struct timespec *time);

struct time_functions {
	clock_function *gettime[OTHER_CLOCKS + 1];
	clock_function *getres;
	int (*gettimeofday)(struct timeval *time, void *zone);
	time_t (*time)(time_t *seconds);
};

static int kernel_gettime(clockid_t clock, struct timespec *time)
{
	return (int)syscall(SYS_clock_gettime, (long)clock, time);
}

static int kernel_gettimeofday(struct timeval *time, void *zone)
{
	return (int)syscall(SYS_gettimeofday, time, zone);
}

static time_t kernel_time(time_t *seconds)
{
	return syscall(SYS_time, seconds);
}

static int own_getres(clockid_t clock, struct timespec *resolution)
{
	if (clocks_coarse && (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC))
		clock = coarse_id(clock);
	if (vdso.clock_getres && vdso_knows(clock))
		return vdso.clock_getres(clock, resolution);
	return (int)syscall(SYS_clock_getres, (long)clock, resolution);
}

/* Written only while there is one thread. */
static struct time_functions current = {
	.gettime = {[0 ... OTHER_CLOCKS] = kernel_gettime},
	.getres = own_getres,
	.gettimeofday = kernel_gettimeofday,
	.time = kernel_time,
};
static struct time_functions initial; /* what clocks_stop() goes back to */
static int (*next_timespec_get)(struct timespec *time, int base);
static bool coarse_wanted;
bool clocks_coarse;

static int coarse_gettimeofday(struct timeval *time, void *zone)
{
	struct timespec now;

	if (time) {
		coarse_realtime(CLOCK_REALTIME, &now);
		*time = (struct timeval){.tv_sec = now.tv_sec, .tv_usec = now.tv_nsec / NS_PER_US};
	}
	return zone ? initial.gettimeofday(NULL, zone) : 0;
}

static time_t coarse_time(time_t *seconds)
{
	struct timespec now;

	coarse_realtime(CLOCK_REALTIME, &now);
	if (seconds)
		*seconds = now.tv_sec;
	return now.tv_sec;
}

void clocks_init(bool coarse)
{
	int saved_errno = errno;

	vdso_init();

	clock_function *faked_gettime = faker_or("clock_gettime", NULL);

	for (clockid_t clock = 0; clock <= OTHER_CLOCKS; clock++) {
		clock_function *direct = vdso_knows(clock) ? vdso.clock_gettime : NULL;

		current.gettime[clock] = faked_gettime ?: direct ?: kernel_gettime;
	}
	current.getres = faker_or("clock_getres", own_getres);
	current.gettimeofday = faker_or("gettimeofday", vdso.gettimeofday ?: kernel_gettimeofday);
	current.time = faker_or("time", vdso.time ?: kernel_time);
	next_timespec_get = dlsym(RTLD_NEXT, "timespec_get");
	initial = current;
	coarse_wanted = coarse;
	errno = saved_errno;
}

/* The vDSO's own syscall cannot be rewritten, so it would trap on every read. */
static void avoid_vdso_syscalls(void)
{
	for (clockid_t clock = 0; clock < OTHER_CLOCKS; clock++)
		if (current.gettime[clock] == vdso.clock_gettime && !vdso_is_coarse(clock))
			current.gettime[clock] = kernel_gettime;
	if (current.gettimeofday == vdso.gettimeofday)
		current.gettimeofday = kernel_gettimeofday;
}

static void use_coarse_time(void)
{
	coarse_reset();
	clocks_coarse = true;
	current.gettime[CLOCK_REALTIME] = coarse_realtime;
	current.gettime[CLOCK_MONOTONIC] = coarse_monotonic;
	current.gettimeofday = coarse_gettimeofday;
	current.time = coarse_time;
}

void clocks_start(void)
{
	if (!vdso.clock_gettime || clocks_coarse)
		return;
	if (clocksource_needs_syscall())
		avoid_vdso_syscalls();
	if (!fakers_present && coarse_cache_start(vdso.image)) {
		current.gettime[CLOCK_REALTIME_COARSE] = coarse_cache_realtime;
		current.gettime[CLOCK_MONOTONIC_COARSE] = coarse_cache_monotonic;
	}
	if (!fakers_present && coarse_wanted)
		use_coarse_time();
}

void clocks_stop(void)
{
	/* A lone thread may join another time namespace, which moves the kernel's pages. */
	coarse_cache_stop();
	current = initial;
	clocks_coarse = false;
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec *time)
{
	if (__builtin_expect((unsigned)clock >= OTHER_CLOCKS, 0))
		return current.gettime[OTHER_CLOCKS](clock, time);
	return current.gettime[(unsigned)clock](clock, time);
}

EXPORTED int clock_getres(clockid_t clock, struct timespec *resolution)
{
	return current.getres(clock, resolution);
}

EXPORTED int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
	return current.gettimeofday(time, zone);
}

EXPORTED time_t time(time_t *seconds)
{
	return current.time(seconds);
}

EXPORTED int timespec_get(struct timespec *time, int base)
{
	/* Only the coarse mode has anything to add, and libc knows which other bases it has. */
	if (base == TIME_UTC && (clocks_coarse || !next_timespec_get))
		return current.gettime[CLOCK_REALTIME](CLOCK_REALTIME, time) == 0 ? base : 0;
	return next_timespec_get ? next_timespec_get(time, base) : 0;
}
