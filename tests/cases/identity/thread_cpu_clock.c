/* A thread's CPU clock starts near zero, never runs backwards, and counts only that thread's
 * work. Other threads can read it. */
#include "tests/cases/case.h"

enum { N = 16, MS = 1000000 };
static pthread_barrier_t barrier;

static void *body(void *arg)
{
	int64_t last = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	CHECK(last < 20 * MS);
	while ((long)arg % 2 && last < 40 * MS) {
		int64_t now = clock_ns(CLOCK_THREAD_CPUTIME_ID);
		CHECK(now >= last);
		last = now;
	}
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	CHECK(clock_ns(CLOCK_THREAD_CPUTIME_ID) - last < 20 * MS);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pthread_barrier_init(&barrier, NULL, N + 1));
	spawn_all(threads, N, body);
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < N; i++) {
		clockid_t clock;
		OK(pthread_getcpuclockid(threads[i], &clock));
		CHECK((clock_ns(clock) >= 40 * MS) == i % 2);
	}
	CHECK(clock_ns(CLOCK_PROCESS_CPUTIME_ID) >= N / 2 * 40 * MS);
	pthread_barrier_wait(&barrier);
	join_all(threads, N);
}
