/* A wait ends for a signal or its time-out and nothing else, with every type of mutex, and however
 * often handlers interrupt it. */
#include "tests/cases/case.h"

enum { WAITERS = 8 };

static pthread_mutex_t mutex;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static int waiting, woken, in_handler;
static sem_t leave_handler;

static void make_mutex(int type)
{
	pthread_mutexattr_t attributes;
	OK(pthread_mutexattr_init(&attributes) || pthread_mutexattr_settype(&attributes, type));
	OK(pthread_mutex_init(&mutex, &attributes));
}

static void *wait_once(void *timed)
{
	struct timespec far = after_ms(CLOCK_REALTIME, 60000);
	OK(pthread_mutex_lock(&mutex));
	ADD(waiting, 1);
	errno = EDOM;
	OK((long)timed % 2 ? pthread_cond_timedwait(&cond, &mutex, &far)
			   : pthread_cond_wait(&cond, &mutex));
	CHECK(errno == EDOM);
	ADD(woken, 1);
	OK(pthread_mutex_unlock(&mutex));
	return NULL;
}

static void start_waiters(pthread_t *threads, int count)
{
	waiting = woken = in_handler = 0;
	spawn_all(threads, count, wait_once);
	AWAIT(LOAD(waiting) == count);
	OK(pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex));
}

static void block_in_handler(int sig)
{
	int saved = errno;
	(void)sig;
	ADD(in_handler, 1);
	OK(sem_wait(&leave_handler));
	errno = saved;
}

static void each_signal_wakes_one(int type)
{
	pthread_t threads[WAITERS];
	make_mutex(type);
	start_waiters(threads, WAITERS);
	CHECK(pthread_mutex_destroy(&mutex) == EBUSY);
	for (int i = 0; i < WAITERS; i += 2) {
		OK(pthread_kill(threads[i], SIGUSR1));
		OK(sem_post(&leave_handler));
	}
	AWAIT(LOAD(in_handler) == WAITERS / 2);
	for (int i = 0; i < WAITERS - 3; i++) {
		sleep_ms(3);
		CHECK(LOAD(woken) == i);
		OK(pthread_cond_signal(&cond));
		AWAIT(LOAD(woken) > i);
	}
	OK(pthread_cond_broadcast(&cond));
	join_all(threads, WAITERS);
	OK(pthread_mutex_destroy(&mutex));
}

static void signal_during_handler_is_kept(void)
{
	pthread_t thread;
	make_mutex(PTHREAD_MUTEX_NORMAL);
	start_waiters(&thread, 1);
	OK(pthread_kill(thread, SIGUSR1));
	AWAIT(LOAD(in_handler));
	OK(pthread_cond_signal(&cond));
	OK(sem_post(&leave_handler));
	join(thread);
}

static void times_out_by(clockid_t clock)
{
	pthread_condattr_t attributes;
	pthread_cond_t timed;
	OK(pthread_condattr_init(&attributes) || pthread_condattr_setclock(&attributes, clock));
	OK(pthread_cond_init(&timed, &attributes));
	make_mutex(PTHREAD_MUTEX_ERRORCHECK);
	CHECK(pthread_cond_wait(&timed, &mutex) == EPERM);
	OK(pthread_mutex_lock(&mutex));

	struct timespec until = after_ms(clock, 20), invalid = {0, -1}, past = {-1, 0};
	CHECK(pthread_cond_timedwait(&timed, &mutex, &until) == ETIMEDOUT);
	CHECK(clock_ns(clock) >= until.tv_sec * 1000000000LL + until.tv_nsec);
	until = after_ms(clock, 20);
	CHECK(pthread_cond_clockwait(&cond, &mutex, clock, &until) == ETIMEDOUT);
	CHECK(clock_ns(clock) >= until.tv_sec * 1000000000LL + until.tv_nsec);
	CHECK(pthread_cond_timedwait(&timed, &mutex, &invalid) == EINVAL);
	CHECK(pthread_cond_timedwait(&timed, &mutex, &past) == ETIMEDOUT);
	CHECK(pthread_cond_clockwait(&timed, &mutex, CLOCK_BOOTTIME, &until) == EINVAL);
	OK(pthread_mutex_unlock(&mutex) || pthread_cond_destroy(&timed));
}

/* glibc gives up one level only. */
static void recursive_mutex_keeps_its_depth(void)
{
	make_mutex(PTHREAD_MUTEX_RECURSIVE);
	for (int depth = 1; depth <= 2; depth++) {
		struct timespec until = after_ms(CLOCK_REALTIME, 1);
		OK(pthread_mutex_lock(&mutex));
		CHECK(pthread_cond_timedwait(&cond, &mutex, &until) == ETIMEDOUT);
	}
	OK(pthread_mutex_unlock(&mutex));
	OK(pthread_mutex_unlock(&mutex));
	CHECK(pthread_mutex_unlock(&mutex) == EPERM);
}

int main(void)
{
	OK(sem_init(&leave_handler, 0, 0));
	on_signal(SIGUSR1, block_in_handler, 0);
	for (int type = PTHREAD_MUTEX_NORMAL; type <= PTHREAD_MUTEX_ADAPTIVE_NP; type++)
		each_signal_wakes_one(type);
	signal_during_handler_is_kept();
	times_out_by(CLOCK_REALTIME);
	times_out_by(CLOCK_MONOTONIC);
	recursive_mutex_keeps_its_depth();
	return 0;
}
