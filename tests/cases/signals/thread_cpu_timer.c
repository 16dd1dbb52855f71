/* A timer on a thread's CPU clock fires when that thread has worked long enough, and never for the
 * work of others. */
#include "tests/cases/case.h"

enum { N = 8, PERIOD_MS = 30 };
static pthread_barrier_t barrier;
static __thread volatile int calls;
static void handler(int sig)
{
	ADD(calls, 1);
}
static void *body(void *arg)
{
	int works = (long)arg % 2;
	timer_t timer = start_thread_timer(CLOCK_THREAD_CPUTIME_ID, SIGRTMIN, 0, PERIOD_MS);
	while (works && !LOAD(calls)) {
	}
	CHECK(!works || clock_ns(CLOCK_THREAD_CPUTIME_ID) >= PERIOD_MS * 1000000L);
	pthread_barrier_wait(&barrier);
	CHECK(works || calls == 0);
	OK(timer_delete(timer));
	return NULL;
}

int main(void)
{
	on_signal(SIGRTMIN, handler, 0);
	OK(pthread_barrier_init(&barrier, NULL, N));
	run_all(N, body);
}
