/* Threads that wake one another: in pairs, round a ring, through a queue, and all at once. */
#include "tests/bench/wide/wide.h"

#include <linux/futex.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/syscall.h>

enum { STOP = -1, QUEUE_CAPACITY = 16 };
enum means { CONDITION, TIMED_CONDITION, SEMAPHORE, TIMED_SEMAPHORE, FUTEX, YIELDING };

/* Holds one message for one thread. */
struct mailbox {
	_Alignas(64) pthread_mutex_t mutex;
	pthread_cond_t changed;
	sem_t posted;
	atomic_int full;
	long message;
};

static struct mailbox *mailboxes;
static pthread_barrier_t barrier;

static void prepare(void)
{
	mailboxes = per_thread(sizeof *mailboxes);
	for (long i = 0; i < thread_count; i++) {
		pthread_mutex_init(&mailboxes[i].mutex, NULL);
		pthread_cond_init(&mailboxes[i].changed, NULL);
		sem_init(&mailboxes[i].posted, 0, 0);
	}
	pthread_barrier_init(&barrier, NULL, thread_count);
}

static void post(long to, long message)
{
	struct mailbox *box = &mailboxes[to];
	box->message = message;
	switch (workload->parameter) {
	case CONDITION:
	case TIMED_CONDITION:
		pthread_mutex_lock(&box->mutex);
		box->full = 1;
		pthread_mutex_unlock(&box->mutex);
		pthread_cond_signal(&box->changed);
		break;
	case SEMAPHORE:
	case TIMED_SEMAPHORE:
		MUST(sem_post(&box->posted) == 0);
		break;
	case FUTEX:
		box->full = 1;
		MUST(syscall(SYS_futex, &box->full, FUTEX_WAKE_PRIVATE, 1) >= 0);
		break;
	default:
		box->full = 1;
	}
}

static long collect(const struct runner *self)
{
	struct mailbox *box = &mailboxes[self->id];
	struct timespec limit;
	switch (workload->parameter) {
	case CONDITION:
		pthread_mutex_lock(&box->mutex);
		while (!box->full)
			pthread_cond_wait(&box->changed, &box->mutex);
		pthread_mutex_unlock(&box->mutex);
		break;
	case TIMED_CONDITION:
		limit = from_now(CLOCK_REALTIME, 60000000000);
		pthread_mutex_lock(&box->mutex);
		while (!box->full)
			MUST(pthread_cond_timedwait(&box->changed, &box->mutex, &limit) == 0);
		pthread_mutex_unlock(&box->mutex);
		break;
	case SEMAPHORE:
		MUST(sem_wait(&box->posted) == 0);
		break;
	case TIMED_SEMAPHORE:
		limit = from_now(CLOCK_MONOTONIC, 60000000000);
		MUST(sem_clockwait(&box->posted, CLOCK_MONOTONIC, &limit) == 0);
		break;
	case FUTEX:
		while (!box->full)
			syscall(SYS_futex, &box->full, FUTEX_WAIT_PRIVATE, 0, NULL);
		break;
	default:
		while (!box->full)
			sched_yield();
	}
	box->full = 0;
	return box->message;
}

static void pair(struct runner *self)
{
	long partner = self->id ^ 1;
	if (!leads(self)) {
		for (long message; (message = collect(self)) != STOP;)
			post(partner, message + 1);
		return;
	}
	while (running(self)) {
		post(partner, self->laps);
		MUST(collect(self) == self->laps + 1);
	}
	post(partner, STOP);
}

/* One token, so each thread is cold by the time it comes round. */
static void ring(struct runner *self)
{
	self->laps = 1; /* the first wait is a lap like any other */
	if (self->id == 0)
		post(0, 0);
	for (long token = 0; token != STOP;) {
		token = collect(self);
		MUST(token == STOP || token % thread_count == self->id);
		token = token != STOP && running(self) ? token + 1 : STOP;
		post((self->id + 1) % thread_count, token);
	}
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER, room = PTHREAD_COND_INITIALIZER;
static long queued, consumed, round_number, arrived;
static bool closed;

static void close_and_unlock(void)
{
	if (!closed) {
		closed = true;
		pthread_cond_broadcast(&ready);
		pthread_cond_broadcast(&room);
	}
	pthread_mutex_unlock(&mutex);
}

static void queue(struct runner *self)
{
	bool consumer = leads(self);
	for (;;) {
		pthread_mutex_lock(&mutex);
		while (!closed && queued == (consumer ? 0 : QUEUE_CAPACITY))
			pthread_cond_wait(consumer ? &ready : &room, &mutex);
		if (closed || (consumer && !running(self)))
			break;
		queued += consumer ? -1 : 1;
		consumed += consumer;
		pthread_cond_signal(consumer ? &room : &ready);
		pthread_mutex_unlock(&mutex);
	}
	close_and_unlock();
}

static void verify_queue(long laps)
{
	MUST(consumed == laps && queued >= 0 && queued <= QUEUE_CAPACITY);
}

static void herd(struct runner *self)
{
	pthread_mutex_lock(&mutex);
	for (long round = 0; !closed && running(self); round++) {
		MUST(round_number == round);
		if (++arrived == thread_count) {
			arrived = 0;
			round_number++;
			pthread_cond_broadcast(&ready);
		}
		while (!closed && round_number == round)
			pthread_cond_wait(&ready, &mutex);
	}
	close_and_unlock();
}

static void meet(struct runner *self)
{
	static atomic_long last_round = -1;
	for (long round = 0;; round++) {
		if (!running(self))
			atomic_compare_exchange_strong(&last_round, &(long){-1}, round);
		int result = pthread_barrier_wait(&barrier);
		MUST(result == 0 || result == PTHREAD_BARRIER_SERIAL_THREAD);
		if (last_round == round)
			return;
	}
}

static void yield(struct runner *self)
{
	MUST(sched_yield() == 0);
}

static void wake_nobody(struct runner *self)
{
	MUST(syscall(SYS_futex, &mailboxes[self->id].full, FUTEX_WAKE_PRIVATE, 1) == 0);
}

const struct workload wait_workloads[] = {
	{"cond-pairs", ALL, pair, prepare, .parameter = CONDITION},
	{"cond-timed-pairs", ALL, pair, prepare, .parameter = TIMED_CONDITION},
	{"sem-pairs", USUAL, pair, prepare, .parameter = SEMAPHORE},
	{"sem-timed-pairs", USUAL, pair, prepare, .parameter = TIMED_SEMAPHORE},
	{"futex-pairs", USUAL, pair, prepare, .parameter = FUTEX},
	{"yield-pairs", USUAL, pair, prepare, .parameter = YIELDING},
	{"sem-ring", MANY | HUGE, ring, prepare, .parameter = SEMAPHORE},
	{"cond-queue", ALL, queue, .verify = verify_queue},
	{"cond-broadcast", ALL, .body = herd},
	{"barrier", ALL, meet, .prepare = prepare},
	{"yield", ALL, REPEAT(yield)},
	{"futex-wake-nobody", FEW, REPEAT(wake_nobody), .prepare = prepare},
	{0},
};
