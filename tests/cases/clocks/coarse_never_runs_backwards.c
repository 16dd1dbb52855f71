/*
 * In coarse mode no thread reads a time earlier than one that any thread has read, while some of
 * them sleep, which moves the clocks between ticks.
 * @env MNTHREAD_CLOCK=coarse
 */
#include "tests/cases/clocks/clocks.h"

static int64_t latest[2];

static void *body(void *argument)
{
	long id = (long)argument;
	clockid_t clock = id % 2 ? CLOCK_MONOTONIC : CLOCK_REALTIME;

	for (int64_t end = now_ms() + 200, round = 0; now_ms() < end; round++) {
		int64_t published = LOAD(latest[id % 2]), now = clock_ns(clock);

		CHECK(now >= published);
		STORE(latest[id % 2], now);
		if (round % 256 == 0)
			reschedule((int)(id / 2));
	}
	return NULL;
}

int main(void)
{
	run_all(8, body);
}
