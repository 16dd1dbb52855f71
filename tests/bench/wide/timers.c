/*
 * Sleeps, and waits that time out. With few threads the figure is how late they end;
 * with many, what each costs. None may end early.
 */
#include "tests/bench/wide/wide.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/timerfd.h>

static __thread int descriptor = -1;

static void sleep_relative(long length)
{
	MUST(nanosleep(&(struct timespec){0, length}, NULL) == 0);
}

static void sleep_absolute(long length)
{
	struct timespec until = from_now(CLOCK_MONOTONIC, length);
	MUST(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == 0);
}

static void wait_on_condition(long length)
{
	static __thread pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static __thread pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	struct timespec until = from_now(CLOCK_REALTIME, length);
	int result = 0;
	pthread_mutex_lock(&mutex);
	while (result == 0)
		result = pthread_cond_timedwait(&never, &mutex, &until);
	pthread_mutex_unlock(&mutex);
	MUST(result == ETIMEDOUT);
}

static void wait_on_semaphore(long length)
{
	sem_t never;
	sem_init(&never, 0, 0);
	struct timespec until = from_now(CLOCK_MONOTONIC, length);
	MUST(sem_clockwait(&never, CLOCK_MONOTONIC, &until) < 0 && errno == ETIMEDOUT);
}

static void wait_in_select(long length)
{
	MUST(select(0, NULL, NULL, NULL, &(struct timeval){0, length / 1000}) == 0);
}

static void wait_in_poll(long length)
{
	if (descriptor < 0)
		descriptor = timerfd_create(CLOCK_MONOTONIC, 0);
	MUST(poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, length / 1000000) == 0);
}

static void wait_in_epoll(long length)
{
	if (descriptor < 0)
		descriptor = epoll_create1(0);
	MUST(epoll_wait(descriptor, &(struct epoll_event){0}, 1, length / 1000000) == 0);
}

static void read_timer(long length)
{
	if (descriptor < 0)
		descriptor = timerfd_create(CLOCK_MONOTONIC, 0);
	uint64_t expiries;
	MUST(timerfd_settime(descriptor, 0, &(struct itimerspec){.it_value = {0, length}}, NULL) ==
	     0);
	MUST(read(descriptor, &expiries, sizeof expiries) == sizeof expiries && expiries == 1);
}

static void keep_waiting(struct runner *self)
{
	void (*wait_for)(long) = (void (*)(long))workload->variant;
	while (running(self)) {
		double began = now_ns();
		wait_for(workload->parameter);
		MUST(now_ns() - began >= (double)workload->parameter);
	}
}

#define WAIT(function, microseconds) \
	keep_waiting, .variant = (const void *)(function), .parameter = (microseconds)*1000L

const struct workload timer_workloads[] = {
	{"sleep-1us", USUAL, WAIT(sleep_relative, 1)},
	{"sleep-100us", USUAL, WAIT(sleep_relative, 100)},
	{"sleep-10ms", HUGE, WAIT(sleep_relative, 10000)},
	{"sleep-until-100us", USUAL, WAIT(sleep_absolute, 100)},
	{"cond-timeout-100us", USUAL, WAIT(wait_on_condition, 100)},
	{"cond-timeout-10ms", HUGE, WAIT(wait_on_condition, 10000)},
	{"sem-timeout-100us", USUAL, WAIT(wait_on_semaphore, 100)},
	{"select-timeout-100us", USUAL, WAIT(wait_in_select, 100)},
	{"poll-timeout-1ms", USUAL, WAIT(wait_in_poll, 1000)},
	{"epoll-timeout-1ms", USUAL, WAIT(wait_in_epoll, 1000)},
	{"timerfd-100us", USUAL, WAIT(read_timer, 100)},
	{0},
};
