/* The time functions work in a handler that interrupts them. */
#include "tests/cases/clocks/clocks.h"

#include "preload/mnthread.h"

static int handled;

static void read_clocks(void)
{
	int64_t before = clock_ns(CLOCK_MONOTONIC_COARSE);
	struct mnthread_time now = mnthread_now();
	struct timeval wall;

	OK(gettimeofday(&wall, NULL));
	CHECK(before <= now.monotonic_ns && now.monotonic_ns <= clock_ns(CLOCK_MONOTONIC));
	CHECK(now.wall_ns / 1000 <= wall.tv_sec * 1000000LL + wall.tv_usec);
	CHECK(time(NULL) >= wall.tv_sec - 1);
	CHECK(mnthread_cputicks() > 0 && mnthread_cputicks_per_second() > 0);
}

static void handler(int sig)
{
	read_clocks();
	ADD(handled, 1);
}

static void *body(void *argument)
{
	while (LOAD(handled) < 200)
		read_clocks();
	return argument;
}

int main(void)
{
	struct itimerval often = {{0, 200}, {0, 200}};

	on_signal(SIGALRM, handler, SA_RESTART);
	OK(setitimer(ITIMER_REAL, &often, NULL));
	run_all(2, body);
}
