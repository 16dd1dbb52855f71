/*
 * In coarse mode every kind of wait, though much shorter than a tick, has lasted its full time by
 * the program's own clocks. A loop that waits for a deadline therefore goes round only once.
 * @env MNTHREAD_CLOCK=coarse
 */
#include "tests/cases/clocks/clocks.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

enum { WAIT_MS = 1, WAIT_NS = WAIT_MS * 1000000, ROUNDS = 12 };

static const struct timespec span = {0, WAIT_NS};
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;

static void by_nanosleep(void)
{
	OK(nanosleep(&span, NULL));
}

static void by_absolute_sleep(void)
{
	struct timespec deadline = after_ms(CLOCK_MONOTONIC, WAIT_MS);

	OK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL));
}

static void by_poll(void)
{
	OK(poll(NULL, 0, WAIT_MS));
}

static void by_select(void)
{
	OK(select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_NS / 1000}));
}

static void by_epoll(void)
{
	struct epoll_event event;
	int fd = epoll_create1(0);

	OK(epoll_wait(fd, &event, 1, WAIT_MS));
	OK(close(fd));
}

static void by_condition(void)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
	struct timespec deadline = after_ms(CLOCK_REALTIME, WAIT_MS);

	OK(pthread_mutex_lock(&mutex));
	CHECK(pthread_cond_timedwait(&condition, &mutex, &deadline) == ETIMEDOUT);
	OK(pthread_mutex_unlock(&mutex));
}

static void by_mutex(void)
{
	struct timespec deadline = after_ms(CLOCK_REALTIME, WAIT_MS);

	CHECK(pthread_mutex_timedlock(&held, &deadline) == ETIMEDOUT);
}

static void by_semaphore(void)
{
	struct timespec deadline = after_ms(CLOCK_MONOTONIC, WAIT_MS);
	sem_t semaphore;

	OK(sem_init(&semaphore, 0, 0));
	FAILS(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &deadline), ETIMEDOUT);
}

static void by_sigtimedwait(void)
{
	sigset_t set = only(SIGUSR1);

	FAILS(sigtimedwait(&set, NULL, &span), EAGAIN);
}

static int start_timer(void)
{
	int fd = timerfd_create(CLOCK_MONOTONIC, 0);

	OK(timerfd_settime(fd, 0, &(struct itimerspec){.it_value = span}, NULL));
	return fd;
}

static void by_timerfd_read(void)
{
	int fd = start_timer();
	uint64_t count;

	CHECK(read(fd, &count, sizeof count) == sizeof count);
	OK(close(fd));
}

static void by_timerfd_poll(void)
{
	struct pollfd timer = {.fd = start_timer(), .events = POLLIN};

	CHECK(poll(&timer, 1, -1) == 1);
	OK(close(timer.fd));
}

static void by_alarm(void)
{
	sigset_t set = only(SIGALRM);

	OK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, WAIT_NS / 1000}}, NULL));
	CHECK(sigwaitinfo(&set, NULL) == SIGALRM);
}

/* The clock is behind the kernel's, so this deadline has passed before the wait begins. */
static void by_deadline_already_past(void)
{
	struct timespec deadline = after_ms(CLOCK_MONOTONIC, WAIT_MS);
	int64_t end = clock_ns(CLOCK_MONOTONIC_RAW) + 2 * WAIT_NS;

	while (clock_ns(CLOCK_MONOTONIC_RAW) < end)
		;
	OK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL));
}

#define WAIT(function) \
	{ \
#function, function \
	}

static const struct {
	const char *name;
	void (*wait)(void);
} waits[] = {WAIT(by_nanosleep),
	     WAIT(by_absolute_sleep),
	     WAIT(by_poll),
	     WAIT(by_select),
	     WAIT(by_epoll),
	     WAIT(by_condition),
	     WAIT(by_mutex),
	     WAIT(by_semaphore),
	     WAIT(by_sigtimedwait),
	     WAIT(by_timerfd_read),
	     WAIT(by_timerfd_poll),
	     WAIT(by_alarm),
	     WAIT(by_deadline_already_past)};

static void *body(void *argument)
{
	for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
		for (int round = 0; round < ROUNDS; round++) {
			int64_t wall = clock_ns(CLOCK_REALTIME), start = clock_ns(CLOCK_MONOTONIC);

			waits[i].wait();
			if (clock_ns(CLOCK_MONOTONIC) - start < WAIT_NS ||
			    clock_ns(CLOCK_REALTIME) - wall < WAIT_NS) {
				dprintf(2, "%s ended early\n", waits[i].name);
				_exit(1);
			}
		}
	}
	return argument;
}

int main(void)
{
	mask(SIG_BLOCK, SIGALRM);
	OK(pthread_mutex_lock(&held));
	run_all(1, body);
}
