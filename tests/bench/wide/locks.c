/* Each kind of lock, both one to a thread ("own") and one for all threads ("hot"). */
#include "tests/bench/wide/wide.h"

#include <sched.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <threads.h>

struct lock {
	_Alignas(64) union {
		pthread_mutex_t mutex;
		pthread_rwlock_t rwlock;
		pthread_spinlock_t spin;
		sem_t semaphore;
		mtx_t c11;
		FILE *stream;
	};
	long count; /* protected by the lock */
};

enum kind {
	NORMAL,
	RECURSIVE,
	CHECKED,
	ADAPTIVE,
	TIMED,
	ROBUST,
	INHERIT,
	SHARED,
	SHARED_ROBUST,
	RWLOCK,
	SPIN,
	SEMAPHORE,
	C11,
	STDIO
};

static struct lock *locks;
static enum kind kind;

static void init_mutex(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	if (kind == RECURSIVE)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	if (kind == CHECKED)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
	if (kind == ADAPTIVE)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
	if (kind == ROBUST || kind == SHARED_ROBUST)
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	if (kind == INHERIT)
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	if (kind == SHARED || kind == SHARED_ROBUST)
		pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	MUST(pthread_mutex_init(mutex, &attributes) == 0);
}

static void prepare(void)
{
	kind = workload->parameter;
	int sharing = kind == SHARED || kind == SHARED_ROBUST ? MAP_SHARED : MAP_PRIVATE;
	locks = mmap(NULL, thread_count * sizeof *locks, PROT_READ | PROT_WRITE,
		     sharing | MAP_ANONYMOUS, -1, 0);
	MUST(locks != MAP_FAILED);
	for (struct lock *lock = locks; lock < locks + thread_count; lock++) {
		switch (kind) {
		case RWLOCK:
			MUST(pthread_rwlock_init(&lock->rwlock, NULL) == 0);
			break;
		case SPIN:
			MUST(pthread_spin_init(&lock->spin, 0) == 0);
			break;
		case SEMAPHORE:
			MUST(sem_init(&lock->semaphore, 0, 1) == 0);
			break;
		case C11:
			MUST(mtx_init(&lock->c11, mtx_plain) == thrd_success);
			break;
		case STDIO:
			MUST(lock->stream = fmemopen(NULL, 1, "w+"));
			break;
		default:
			init_mutex(&lock->mutex);
		}
	}
}

static void acquire(struct lock *lock)
{
	static const struct timespec distant = {.tv_sec = 1L << 32};
	switch (kind) {
	case RWLOCK:
		MUST(pthread_rwlock_wrlock(&lock->rwlock) == 0);
		break;
	case SPIN:
		MUST(pthread_spin_lock(&lock->spin) == 0);
		break;
	case SEMAPHORE:
		MUST(sem_wait(&lock->semaphore) == 0);
		break;
	case C11:
		MUST(mtx_lock(&lock->c11) == thrd_success);
		break;
	case STDIO:
		flockfile(lock->stream);
		break;
	case TIMED:
		MUST(pthread_mutex_timedlock(&lock->mutex, &distant) == 0);
		break;
	default:
		MUST(pthread_mutex_lock(&lock->mutex) == 0);
	}
}

static void release(struct lock *lock)
{
	switch (kind) {
	case RWLOCK:
		MUST(pthread_rwlock_unlock(&lock->rwlock) == 0);
		break;
	case SPIN:
		MUST(pthread_spin_unlock(&lock->spin) == 0);
		break;
	case SEMAPHORE:
		MUST(sem_post(&lock->semaphore) == 0);
		break;
	case C11:
		MUST(mtx_unlock(&lock->c11) == thrd_success);
		break;
	case STDIO:
		funlockfile(lock->stream);
		break;
	default:
		MUST(pthread_mutex_unlock(&lock->mutex) == 0);
	}
}

static void compute(long steps)
{
	for (unsigned long x = 1; steps--; x = x * x + 1)
		__asm__ volatile("" : "+r"(x)::"memory");
}

/* Reading and writing the count apart makes a failure of exclusion show. */
static void count_under(struct lock *lock, long steps)
{
	acquire(lock);
	long seen = lock->count;
	compute(steps);
	lock->count = seen + 1;
	release(lock);
}

static void own(struct runner *self)
{
	count_under(&locks[self->id], 0);
}

static void hot(struct runner *self)
{
	count_under(locks, 20);
	compute(20);
}

/* Most of the work is outside the lock, so this pays only if the threads run in parallel. */
static void warm(struct runner *self)
{
	count_under(locks, 200);
	compute(4000);
}

static void striped(struct runner *self)
{
	count_under(&locks[(self->id + self->laps) % (thread_count < 16 ? thread_count : 16)], 200);
}

static void convoy(struct runner *self)
{
	acquire(locks);
	long seen = locks->count;
	sched_yield();
	locks->count = seen + 1;
	release(locks);
}

static void read_lock(struct runner *self)
{
	MUST(pthread_rwlock_rdlock(&locks->rwlock) == 0);
	long seen = locks->count;
	compute(20);
	MUST(locks->count == seen);
	release(locks);
}

static void read_mostly(struct runner *self)
{
	if (self->laps % 16)
		read_lock(self);
	else
		hot(self);
}

static void verify(long laps)
{
	long total = 0;
	for (long i = 0; i < thread_count; i++)
		total += locks[i].count;
	MUST(total == laps * (workload->batch ?: 1));
}

#define COUNTED(function, kind) \
	REPEAT(function), .prepare = prepare, .verify = verify, .parameter = (kind)
#define OWN_AND_HOT(name, kind, hot_sizes) \
	{name "-own", FEW, COUNTED(own, kind), .batch = BATCH}, \
	{ \
		name "-hot", hot_sizes, COUNTED(hot, kind) \
	}

const struct workload lock_workloads[] = {
	OWN_AND_HOT("mutex", NORMAL, ALL),
	OWN_AND_HOT("mutex-recursive", RECURSIVE, USUAL),
	OWN_AND_HOT("mutex-errorcheck", CHECKED, USUAL),
	OWN_AND_HOT("mutex-adaptive", ADAPTIVE, USUAL),
	OWN_AND_HOT("mutex-timed", TIMED, USUAL),
	OWN_AND_HOT("mutex-robust", ROBUST, USUAL),
	OWN_AND_HOT("mutex-inherit", INHERIT, USUAL),
	OWN_AND_HOT("mutex-shared", SHARED, USUAL),
	OWN_AND_HOT("mutex-shared-robust", SHARED_ROBUST, USUAL),
	OWN_AND_HOT("mutex-c11", C11, USUAL),
	OWN_AND_HOT("rwlock-write", RWLOCK, USUAL),
	OWN_AND_HOT("spinlock", SPIN, FEW),
	OWN_AND_HOT("semaphore", SEMAPHORE, USUAL),
	OWN_AND_HOT("flockfile", STDIO, USUAL),
	{"mutex-warm", USUAL, COUNTED(warm, NORMAL)},
	{"mutex-striped", USUAL, COUNTED(striped, NORMAL)},
	{"mutex-convoy", ALL, COUNTED(convoy, NORMAL)},
	{"rwlock-read", USUAL, REPEAT(read_lock), .prepare = prepare, .parameter = RWLOCK},
	{"rwlock-read-mostly", USUAL, REPEAT(read_mostly), .prepare = prepare, .parameter = RWLOCK},
	{0},
};
