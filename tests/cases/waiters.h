/* Many threads that stay alive until they are released. */
#ifndef CASE_WAITERS_H
#define CASE_WAITERS_H

#include "tests/cases/case.h"

static sem_t waiters_gate;
static long waiters_started;

static inline void *wait_for_release(void *arg)
{
	ADD(waiters_started, 1);
	OK(sem_wait(&waiters_gate));
	return arg;
}

/* Starts threads until there are `most` or pthread_create says EAGAIN, and returns how many. */
static inline long start_waiters(pthread_t *threads, long most)
{
	long count = 0;
	waiters_started = 0;
	OK(sem_init(&waiters_gate, 0, 0));
	for (; count < most; count++) {
		int error = pthread_create(&threads[count], NULL, wait_for_release, (void *)count);
		CHECK(error == 0 || error == EAGAIN);
		if (error)
			break;
	}

	AWAIT(LOAD(waiters_started) == count);
	return count;
}

static inline void release_waiters(pthread_t *threads, long count)
{
	for (long i = 0; i < count; i++)
		OK(sem_post(&waiters_gate));
	for (long i = 0; i < count; i++)
		CHECK(join(threads[i]) == (void *)i);
}

#endif
