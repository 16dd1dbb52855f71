/*
 * A preload that fakes the time is obeyed, whether it comes before the library or after it.
 * @library
 * @env MNTHREAD_CLOCK=coarse
 */
#include "tests/cases/clocks/clocks.h"

#define FAKE_SECONDS 1234567

#ifdef LIBRARY

int clock_gettime(clockid_t clock, struct timespec *now)
{
	*now = (struct timespec){FAKE_SECONDS, clock};
	return 0;
}

int clock_getres(clockid_t clock, struct timespec *resolution)
{
	return clock_gettime(clock, resolution);
}

int timespec_get(struct timespec *now, int base)
{
	*now = (struct timespec){FAKE_SECONDS + 1, 0};
	return base;
}

int gettimeofday(struct timeval *now, void *zone)
{
	*now = (struct timeval){FAKE_SECONDS + 2, 0};
	return 0;
}

time_t time(time_t *stored)
{
	return FAKE_SECONDS + 3;
}

#else

#include "preload/mnthread.h"

static void *check_faked(void *argument)
{
	struct timespec nano;
	struct timeval micro;

	for (clockid_t clock = -2; clock < 16; clock++) {
		CHECK(clock_ns(clock) == FAKE_SECONDS * 1000000000LL + clock);
		CHECK(clock_getres(clock, &nano) == 0 && nano.tv_sec == FAKE_SECONDS);
	}
	CHECK(timespec_get(&nano, TIME_UTC) && nano.tv_sec == FAKE_SECONDS + 1);
	CHECK(gettimeofday(&micro, NULL) == 0 && micro.tv_sec == FAKE_SECONDS + 2);
	CHECK(time(NULL) == FAKE_SECONDS + 3);
	CHECK(mnthread_now().wall_ns / 1000000000 == FAKE_SECONDS);
	CHECK(mnthread_now_coarse().wall_ns / 1000000000 == FAKE_SECONDS);
	return argument;
}

static void run_with(char *program, const char *first, const char *second)
{
	pid_t child = checked_fork();
	char *preload;

	if (child == 0) {
		CHECK(asprintf(&preload, "%s %s", first, second) > 0);
		OK(setenv("LD_PRELOAD", preload, 1));
		OK(execl(program, program, "faked", NULL));
	}
	OK(reap(child));
}

int main(int argc, char **argv)
{
	const char *library = getenv("LD_PRELOAD") ?: "";
	char *faker;

	if (argc > 1) {
		check_faked(NULL);
		run_all(2, check_faked);
		return 0;
	}
	CHECK(asprintf(&faker, "%s.so", argv[0]) > 0);
	run_with(argv[0], library, faker);
	run_with(argv[0], faker, library);
	free(faker);
}

#endif
