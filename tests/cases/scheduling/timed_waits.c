/* Every timed wait, on either clock, ends at or after its deadline and not much later. A deadline
 * in the past returns at once, and one in the far future does not overflow. */
#include "tests/cases/case.h"

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t written = PTHREAD_RWLOCK_INITIALIZER;
static sem_t empty;

static int wait_until(int call, clockid_t clock, const struct timespec *deadline)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
	OK(pthread_mutex_lock(&mutex));
	switch (call) {
	case 0:
		return pthread_cond_clockwait(&cond, &mutex, clock, deadline);
	case 1:
		return pthread_mutex_clocklock(&held, clock, deadline);
	case 2:
		return pthread_rwlock_clockrdlock(&written, clock, deadline);
	case 3:
		return sem_clockwait(&empty, clock, deadline) ? errno : 0;
	default:
		return clock_nanosleep(clock, TIMER_ABSTIME, deadline, NULL) ?: ETIMEDOUT;
	}
}

static void *waiter(void *arg)
{
	long id = (long)arg;
	clockid_t clock = id % 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
	struct timespec past = {0, 1}, soon = after_ms(clock, 150 - id);
	CHECK(wait_until(id % 5, clock, &soon) == ETIMEDOUT);
	int64_t late = clock_ns(clock) - (soon.tv_sec * 1000000000LL + soon.tv_nsec);
	CHECK(late >= 0 && late < 2000000000);
	CHECK(wait_until(id % 5, clock, &past) == ETIMEDOUT);
	return NULL;
}

static void *waits_forever(void *arg)
{
	struct timespec never = {LONG_MAX, 999999999};
	wait_until((long)arg % 5, (long)arg % 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC, &never);
	CHECK(!"the end of time came early");
	return NULL;
}

int main(void)
{
	pthread_t sleepers[10];
	OK(pthread_mutex_lock(&held) || pthread_rwlock_wrlock(&written) || sem_init(&empty, 0, 0));
	spawn_all(sleepers, 10, waits_forever);
	run_all(100, waiter);
	struct timespec soon = after_ms(CLOCK_REALTIME, 20);
	CHECK(pthread_timedjoin_np(sleepers[0], NULL, &soon) == ETIMEDOUT);
}
