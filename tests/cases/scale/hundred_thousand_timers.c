/* 100,000 threads sleep at once, for different times. All wake, and none early.
 * @preloaded-only
 * @long
 */
#include "tests/cases/case.h"

enum { N = 100000 };
static pthread_barrier_t barrier;
static int woken;

static void *sleeper(void *arg)
{
	pthread_barrier_wait(&barrier);
	for (long round = 1; round <= 3; round++) {
		long us = 500000 + (long)arg * 7919 * round % 500000;
		int64_t start = clock_ns(CLOCK_MONOTONIC);
		OK(usleep(us));
		CHECK(clock_ns(CLOCK_MONOTONIC) - start >= us * 1000);
		ADD(woken, 1);
	}

	return NULL;
}

int main(void)
{
	OK(pthread_barrier_init(&barrier, NULL, N));
	run_all(N, sleeper);
	CHECK(woken == 3 * N);
}
