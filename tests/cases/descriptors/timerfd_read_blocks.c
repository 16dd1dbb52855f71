/* Reading a timerfd blocks only the caller, until the timer expires. */
#include "tests/cases/case.h"
#include <sys/timerfd.h>

enum { N = 64 };
static int timers[N];
static int64_t armed_at;

static void *reader(void *arg)
{
	uint64_t expirations;
	CHECK(read(timers[(long)arg], &expirations, 8) == 8 && expirations == 1);
	CHECK(LOAD(armed_at) && now_ms() - LOAD(armed_at) >= 50);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	struct itimerspec once = {.it_value = {0, 50000000}};
	for (int i = 0; i < N; i++)
		CHECK((timers[i] = timerfd_create(i % 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC, 0)) >=
		      0);
	spawn_all(threads, N, reader);
	settle();
	STORE(armed_at, now_ms());
	for (int i = 0; i < N; i++)
		OK(timerfd_settime(timers[i], 0, &once, NULL));
	join_all(threads, N);
}
