/* What is known of glibc's mutexes, and its condition waits with a thread id lent if need be. */
#ifndef MN_PRELOAD_INTERPOSE_LOCKS_H
#define MN_PRELOAD_INTERPOSE_LOCKS_H

#include <pthread.h>

/* The bits of a mutex's kind, which are part of glibc's ABI. Robust mutexes count as shared. */
enum {
	MUTEX_TYPE = 3,
	MUTEX_ROBUST = 16,
	MUTEX_INHERITS_PRIORITY = 32,
	MUTEX_SHARED = 128,
	MUTEX_NO_ELISION = 512,
};

int lending_pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex);
int lending_pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
				   const struct timespec *until);
int lending_pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
				   const struct timespec *until);

#endif
