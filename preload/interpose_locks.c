/*
 * Locks shared with other processes, which record their owner's thread id.
 *
 * Our ids mean nothing to the kernel or to another process, and an uncontended lock makes no
 * syscall that could translate them. So for the length of such a call, glibc's record of the
 * caller holds the real id of the caller's home. If the kernel must act on that id, as for robust
 * and priority-inheritance mutexes, the thread is also pinned there.
 */
#include "preload/interpose_locks.h"

#include <unistd.h>

#include "preload/interpose.h"
#include "preload/linux/shared_memory.h"
#include "preload/linux/task.h"
#include "preload/runtime.h"

static THREAD_LOCAL struct {
	struct real_tid identity;
	uint32_t activation;
	bool pinned;
} loan;

/* Returns whether an id has been lent. */
static bool lend(const void *lock, bool pin)
{
	if (!runtime.active || !memory_may_be_shared(lock))
		return false;
	while (loan.activation != runtime.activations || (pin && !loan.pinned)) {
		long error = request(REQUEST_REAL_TID, (long)&loan.identity, pin);

		/* A lock has no way to report that no kernel thread is to be had. */
		if (error == -EAGAIN) {
			usleep(1000);
			continue;
		}
		if (error)
			return false;
		loan.pinned = pin;
		loan.activation = runtime.activations;
	}
	if (loan.identity.word)
		*loan.identity.word = loan.identity.real;
	return loan.identity.word;
}

static int take_back(bool lent, int result)
{
	if (lent && runtime.active && loan.activation == runtime.activations)
		*loan.identity.word = loan.identity.own;
	return result;
}

static bool lend_for_mutex(const pthread_mutex_t *mutex)
{
	int kind = mutex->__data.__kind;
	bool kernel_reads_id = kind & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY);
	bool knows_owner = (kind & MUTEX_TYPE) == PTHREAD_MUTEX_RECURSIVE ||
			   (kind & MUTEX_TYPE) == PTHREAD_MUTEX_ERRORCHECK;

	return kind & MUTEX_SHARED && (kernel_reads_id || knows_owner) &&
	       lend(mutex, kernel_reads_id);
}

/* Only a writer is recorded, so a thread that has never been one needs no id to read or unlock. */
static bool lend_for_reader(const pthread_rwlock_t *lock)
{
	return loan.activation == runtime.activations && lend(lock, false);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): argument lists bring their own. */
#define INTERPOSE(name, parameters, arguments, is_shared, lending) \
	static COLD int shared_##name parameters \
	{ \
		bool lent = lending; \
		return take_back(lent, NEXT(name) arguments); \
	} \
	EXPORTED int name parameters \
	{ \
		void *next = next_functions[NEXT_##name]; \
		if (unlikely((is_shared) || !next)) \
			return shared_##name arguments; \
		return ((__typeof__(&(name)))next)arguments; \
	}
#define MUTEX(name, parameters, arguments) \
	INTERPOSE(name, parameters, arguments, (mutex->__data.__kind) & MUTEX_SHARED, \
		  lend_for_mutex(mutex))
#define WAIT(name, parameters, arguments) \
	int lending_##name parameters \
	{ \
		bool lent = lend_for_mutex(mutex); \
		return take_back(lent, NEXT(name) arguments); \
	}
#define WRITER(name, parameters, arguments) \
	INTERPOSE(name, parameters, arguments, lock->__data.__shared, \
		  lock->__data.__shared &&lend(lock, false))
#define READER(name, parameters, arguments) \
	INTERPOSE(name, parameters, arguments, lock->__data.__shared, \
		  lock->__data.__shared &&lend_for_reader(lock))

/*
 * Our symbols have no version, so they also take calls meant for the condition variables of before
 * NPTL, which have another layout. The whole family must then go to the current ones.
 */
#define CONDITION(name, parameters, arguments) \
	EXPORTED int name parameters \
	{ \
		return NEXT(name) arguments; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

typedef const struct timespec *until_t;

/* clang-format off */
MUTEX(pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex))
MUTEX(pthread_mutex_trylock, (pthread_mutex_t *mutex), (mutex))
MUTEX(pthread_mutex_unlock, (pthread_mutex_t *mutex), (mutex))
MUTEX(pthread_mutex_timedlock, (pthread_mutex_t *mutex, until_t until), (mutex, until))
MUTEX(pthread_mutex_clocklock, (pthread_mutex_t *mutex, clockid_t clock, until_t until),
      (mutex, clock, until))
WAIT(pthread_cond_wait, (pthread_cond_t *cond, pthread_mutex_t *mutex), (cond, mutex))
WAIT(pthread_cond_timedwait, (pthread_cond_t *cond, pthread_mutex_t *mutex, until_t until),
     (cond, mutex, until))
WAIT(pthread_cond_clockwait,
     (pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock, until_t until),
     (cond, mutex, clock, until))
CONDITION(pthread_cond_init, (pthread_cond_t *cond, const pthread_condattr_t *attributes),
	  (cond, attributes))
WRITER(pthread_rwlock_wrlock, (pthread_rwlock_t *lock), (lock))
WRITER(pthread_rwlock_trywrlock, (pthread_rwlock_t *lock), (lock))
WRITER(pthread_rwlock_timedwrlock, (pthread_rwlock_t *lock, until_t until), (lock, until))
WRITER(pthread_rwlock_clockwrlock, (pthread_rwlock_t *lock, clockid_t clock, until_t until),
       (lock, clock, until))
READER(pthread_rwlock_rdlock, (pthread_rwlock_t *lock), (lock))
READER(pthread_rwlock_timedrdlock, (pthread_rwlock_t *lock, until_t until), (lock, until))
READER(pthread_rwlock_clockrdlock, (pthread_rwlock_t *lock, clockid_t clock, until_t until),
       (lock, clock, until))
READER(pthread_rwlock_unlock, (pthread_rwlock_t *lock), (lock))
/* clang-format on */
