/* Mutexes shared between processes, in each of the kinds that the kernel treats differently. */
#ifndef CASE_SHARED_LOCKS_H
#define CASE_SHARED_LOCKS_H

#include "tests/cases/relaunch.h"

enum { ROBUST = 1, INHERIT = 2, MUTEX_KINDS = 4 };

static inline void init_shared_mutex(pthread_mutex_t *mutex, int kind)
{
	pthread_mutexattr_t attr;
	OK(pthread_mutexattr_init(&attr));
	OK(pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED));
	OK(pthread_mutexattr_settype(&attr, PTHREAD_MUTEX_ERRORCHECK));
	if (kind & ROBUST)
		OK(pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST));
	if (kind & INHERIT)
		OK(pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT));
	OK(pthread_mutex_init(mutex, &attr));
}

#endif
