/* SIGEV_THREAD timers fire. libc serves them from a hidden thread whose id it hands to the
 * kernel. */
#include "tests/cases/case.h"

enum { N = 16 };
static int fired[N];

static void callback(union sigval value)
{
	CHECK(gettid() != getpid());
	sleep_ms(1);
	ADD(fired[value.sival_int], 1);
}

int main(void)
{
	timer_t timers[N];
	struct itimerspec periodic = {{0, 20000000}, {0, 5000000}};
	for (int i = 0; i < N; i++) {
		struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_int = i};
		event.sigev_notify_function = callback;
		OK(timer_create(CLOCK_MONOTONIC, &event, &timers[i]));
		OK(timer_settime(timers[i], 0, &periodic, NULL));
	}
	for (int i = 0; i < N; i++) {
		AWAIT(LOAD(fired[i]) >= 3);
		OK(timer_delete(timers[i]));
	}
}
