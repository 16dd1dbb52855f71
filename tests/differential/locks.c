/* Steps that contend for locks of every kind, and wait for one another. */
#include "tests/differential/program.h"

#include <sys/mman.h>

enum { NORMAL, RECURSIVE, CHECKED, ADAPTIVE, INHERIT, ROBUST, SHARED, KINDS, PERMITS = 2 };

static struct account {
	pthread_mutex_t mutex;
	long balance;
} * accounts[KINDS];

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static long twins[2]; /* equal, except under the write lock */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t permits;

static struct account *open_account(int kind)
{
	static const int types[KINDS] = {[RECURSIVE] = PTHREAD_MUTEX_RECURSIVE,
					 [CHECKED] = PTHREAD_MUTEX_ERRORCHECK,
					 [ADAPTIVE] = PTHREAD_MUTEX_ADAPTIVE_NP};
	struct account *account =
		mmap(NULL, sizeof *account, PROT_READ | PROT_WRITE,
		     MAP_ANONYMOUS | (kind == SHARED ? MAP_SHARED : MAP_PRIVATE), -1, 0);
	MUST(account != MAP_FAILED);
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, types[kind]);
	if (kind == INHERIT)
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	if (kind == ROBUST)
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	if (kind == SHARED)
		pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	MUST(pthread_mutex_init(&account->mutex, &attributes) == 0);
	return account;
}

static void close_account(struct account *account)
{
	MUST(pthread_mutex_destroy(&account->mutex) == 0 && munmap(account, sizeof *account) == 0);
}

void prepare_locks(void)
{
	for (int kind = 0; kind < KINDS; kind++)
		accounts[kind] = open_account(kind);
	pthread_barrier_init(&barrier, NULL, actor_count);
	sem_init(&permits, 0, PERMITS);
}

void verify_locks(void)
{
	long total = 0;
	for (int kind = 0; kind < KINDS; kind++) {
		total += accounts[kind]->balance;
		record(accounts[kind]->balance);
		close_account(accounts[kind]);
	}
	int left;
	MUST(total == 0 && sem_getvalue(&permits, &left) == 0 && left == PERMITS);
	record(twins[0]);
}

/* Some time-outs are short enough to race with the wake-up. */
static void acquire(pthread_mutex_t *lock)
{
	int result = ETIMEDOUT;
	for (long patience = whim(3) ? 0 : 1 + whim(200); patience && result == ETIMEDOUT;
	     patience *= 2) {
		struct timespec limit = from_now(CLOCK_REALTIME, patience * MICROSECOND);
		result = pthread_mutex_timedlock(lock, &limit);
	}
	MUST((result == ETIMEDOUT ? pthread_mutex_lock(lock) : result) == 0);
}

static void move_money(void)
{
	long low = choose(KINDS - 1), high = low + 1 + choose(KINDS - 1 - low);
	struct account *from = accounts[low], *to = accounts[high];
	for (long rounds = 1 + choose(3); rounds--;) {
		long amount = choose(1000);
		acquire(&from->mutex);
		if (low == RECURSIVE)
			MUST(pthread_mutex_lock(&from->mutex) == 0 &&
			     pthread_mutex_unlock(&from->mutex) == 0);
		if (low == CHECKED)
			MUST(pthread_mutex_lock(&from->mutex) == EDEADLK);
		acquire(&to->mutex);
		long had[] = {from->balance, to->balance};
		dawdle();
		from->balance = had[0] - amount;
		to->balance = had[1] + amount;
		MUST(pthread_mutex_unlock(&from->mutex) == 0 &&
		     pthread_mutex_unlock(&to->mutex) == 0);
	}
}

static void read_or_write(void)
{
	bool writing = whim(3) == 0;
	MUST((writing ? pthread_rwlock_wrlock(&rwlock) : pthread_rwlock_rdlock(&rwlock)) == 0);
	long seen = writing ? ++twins[0] : twins[0];
	dawdle();
	MUST(seen == (writing ? ++twins[1] : twins[1]));
	MUST(pthread_rwlock_unlock(&rwlock) == 0);
}

static void take_permit(void)
{
	static atomic_int holders;
	long patience = whim(2) * whim(200) * MICROSECOND;
	struct timespec limit = from_now(CLOCK_REALTIME, patience);
	if (!patience || UNINTERRUPTED(sem_timedwait(&permits, &limit)) != 0)
		MUST((!patience || errno == ETIMEDOUT) && sem_wait(&permits) == 0);
	MUST(++holders <= PERMITS);
	dawdle();
	holders--;
	MUST(sem_post(&permits) == 0);
}

static void time_out_on_held_lock(void)
{
	int kind = choose(KINDS);
	if (self->role == 0) {
		struct account *account = open_account(kind);
		MUST(pthread_mutex_lock(&account->mutex) == 0);
		self->step->value = (long)account;
		meet_partner();
		dawdle();
		MUST(pthread_mutex_unlock(&account->mutex) == 0);
		cue_partner();
		return;
	}
	await_cue();
	struct account *account = (struct account *)self->step->value;
	struct timespec limit = from_now(CLOCK_REALTIME, choose(300) * MICROSECOND);
	MUST(pthread_mutex_trylock(&account->mutex) == EBUSY);
	MUST(pthread_mutex_timedlock(&account->mutex, &limit) == ETIMEDOUT);
	cue_partner();
	acquire(&account->mutex);
	MUST(pthread_mutex_unlock(&account->mutex) == 0);
	await_cue();
	close_account(account);
}

static void *die_holding(void *argument)
{
	struct step *step = argument;
	MUST(pthread_mutex_lock(&((struct account *)step->value)->mutex) == 0);
	MUST(sem_post(&step->cues[0]) == 0);
	if (step->seed % 2)
		usleep(50);
	return NULL;
}

static void inherit_from_the_dead(void)
{
	pthread_t owner;
	struct account *account = open_account(ROBUST);
	self->step->value = (long)account;
	MUST(pthread_create(&owner, NULL, die_holding, self->step) == 0);
	await_cue();
	MUST(pthread_mutex_lock(&account->mutex) == EOWNERDEAD);
	MUST(pthread_mutex_consistent(&account->mutex) == 0);
	MUST(pthread_mutex_unlock(&account->mutex) == 0);
	join_expecting(owner, NULL);
	close_account(account);
}

/* All such steps share one condition variable, so most wake-ups are meant for someone else. */
static void take_turns_among(long players, long rounds)
{
	for (long turn = self->role; turn < players * rounds; turn += players) {
		bool timed = whim(4) == 0, inside = whim(2);
		struct timespec limit = from_now(CLOCK_REALTIME, whim(200) * MICROSECOND);
		acquire(&mutex);
		while (self->step->value != turn) {
			int result = timed ? pthread_cond_timedwait(&changed, &mutex, &limit)
					   : pthread_cond_wait(&changed, &mutex);
			MUST(result == 0 || (timed && result == ETIMEDOUT));
			timed &= !result;
		}
		self->step->value++;
		MUST(!inside || pthread_cond_broadcast(&changed) == 0);
		MUST(pthread_mutex_unlock(&mutex) == 0);
		MUST(inside || pthread_cond_broadcast(&changed) == 0);
	}
}

static void alternate(void)
{
	take_turns_among(2, 1 + choose(5));
}

static void go_round(void)
{
	take_turns_among(actor_count, 1);
}

static void rally(void)
{
	for (long i = 0, rounds = 1 + choose(12); i < rounds; i++) {
		if (self->role == 1)
			await_cue();
		MUST(self->step->value++ == 2 * i + self->role);
		cue_partner();
		if (self->role == 0)
			await_cue();
	}
}

static void meet(void)
{
	self->step->value++;
	shared_sum += pthread_barrier_wait(&barrier) != 0; /* true in one thread */
	MUST(self->step->value == actor_count);
}

const struct operation lock_operations[] = {
	{"mutex", SOLO, 12, move_money},
	{"mutex-crowd", EVERYONE, 2, move_money},
	{"rwlock", EVERYONE, 3, read_or_write},
	{"semaphore", EVERYONE, 3, take_permit},
	{"timeout", PAIR, 6, time_out_on_held_lock},
	{"owner-death", SOLO, 4, inherit_from_the_dead},
	{"condition", PAIR, 8, alternate},
	{"broadcast", EVERYONE, 2, go_round},
	{"rally", PAIR, 8, rally},
	{"barrier", EVERYONE, 3, meet},
	{0},
};
