/* CLOCK_MONOTONIC never goes back, within a thread or from one thread to the next, even when a
 * thread is preempted in the middle of reading it. */
#include "tests/cases/case.h"

static int64_t latest;

static void *body(void *arg)
{
	int64_t own = 0, end = clock_ns(CLOCK_MONOTONIC) + 150000000;
	for (int round = 0; own < end; round++) {
		int64_t published = LOAD(latest), now = clock_ns(CLOCK_MONOTONIC);
		CHECK(now >= published && now >= own);
		STORE(latest, own = now);
		if (round % 1000 == 0) {
			struct timespec raw;
			OK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &raw));
			CHECK(raw.tv_sec * 1000000000LL + raw.tv_nsec >= now);
		}
	}
	return NULL;
}

int main(void)
{
	run_all(16, body);
}
