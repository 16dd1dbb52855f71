/*
 * Interposed libc functions. They run as part of the program, and exist only to learn what no
 * syscall would tell, or would tell before the gate is in use.
 */
#ifndef MN_PRELOAD_INTERPOSE_H
#define MN_PRELOAD_INTERPOSE_H

#include "core/base.h"

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define INTERPOSED_FUNCTIONS(X) \
	X(pthread_create) \
	X(thrd_create) \
	X(prctl) \
	X(syscall) \
	X(signalfd) \
	X(dlmopen) \
	X(pthread_mutex_lock) \
	X(pthread_mutex_trylock) \
	X(pthread_mutex_timedlock) \
	X(pthread_mutex_clocklock) \
	X(pthread_mutex_unlock) \
	X(pthread_cond_init) \
	X(pthread_cond_destroy) \
	X(pthread_cond_signal) \
	X(pthread_cond_broadcast) \
	X(pthread_cond_wait) \
	X(pthread_cond_timedwait) \
	X(pthread_cond_clockwait) \
	X(pthread_rwlock_wrlock) \
	X(pthread_rwlock_trywrlock) \
	X(pthread_rwlock_timedwrlock) \
	X(pthread_rwlock_clockwrlock) \
	X(pthread_rwlock_rdlock) \
	X(pthread_rwlock_timedrdlock) \
	X(pthread_rwlock_clockrdlock) \
	X(pthread_rwlock_unlock)

#define AS_INDEX(name) NEXT_##name,
enum next_function { INTERPOSED_FUNCTIONS(AS_INDEX) NEXT_FUNCTIONS };

extern INTERNAL void *next_functions[NEXT_FUNCTIONS];

/* libc is inside pthread_create, so a mapping for a stack is glibc's and not a coroutine's. */
extern INTERNAL THREAD_LOCAL bool creating_thread;

/* Whether the calling thread has asked, through mnthread.h, to be pinned. */
bool pinned_by_request(void);

void interpose_init(void);
/* Calls can come before our constructor, from the loader's or, before 2.34, any library's. */
void *interpose_resolve(enum next_function function);

/* The definition that the program would have called without us. */
#define NEXT(name) \
	((__typeof__(&(name)))(next_functions[NEXT_##name] ?: interpose_resolve(NEXT_##name)))

/* Calls from these functions into the runtime, made as syscalls with numbers that Linux lacks. */
enum request {
	REQUEST_PIN = 0x6d6e00,
	REQUEST_UNPIN,
	REQUEST_REAL_TID,
	REQUEST_NOTHING, /* but what the gate does on the way out */
	REQUEST_CONDITION_WAKE,
	REQUEST_CONDITION_WAIT,
	REQUEST_CONDITION_ABANDON,
	REQUEST_CONDITION_RELEASE,
	REQUEST_CONDITION_DESTROY,
	REQUEST_CONDITIONS_LEAVE,
};

/* Returns the result or -errno, and leaves errno alone. */
long request(enum request what, long first, long second);

#endif
