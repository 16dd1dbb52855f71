/*
 * A random threaded program, made from a seed, whose result no schedule can change.
 *
 * The program is one list of steps, each played by one thread, by two, or by all. Every thread
 * plays its own steps in the list's order and otherwise runs free. The earliest unfinished step
 * therefore always has all of its players, so a deadlock is never the program's fault.
 *
 * Steps check what Linux promises, and record what they saw. A thread's records are hashed in
 * order; what depends on the order between threads goes only into sums.
 */
#pragma once

#include "tests/bench/bench.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 24, MICROSECOND = 1000 };
enum cast { SOLO, PAIR, EVERYONE };

struct step {
	const struct operation *operation;
	uint64_t seed;
	int players[2];
	sem_t cues[2]; /* each player waits on its own */
	/* For the players to share, ordered by the cues. */
	int fds[2];
	atomic_long value;
};

struct actor {
	int id;
	pthread_t thread;
	struct step *step;
	int role;	/* 0 or 1 in a pair; the thread's id when everyone plays */
	uint64_t plot;	/* random state that starts the same in all of a step's players */
	uint64_t whims; /* random state of this thread alone */
	uint64_t digest;
};

struct operation {
	const char *name;
	enum cast cast;
	int weight; /* low for those that take long */
	void (*play)(void);
};

/* Each table ends with an empty row. */
extern const struct operation thread_operations[], lock_operations[], io_operations[],
	signal_operations[], cancel_operations[], process_operations[];

extern struct actor actors[MOST_THREADS];
extern int actor_count;
extern __thread struct actor *self;
extern __thread volatile long handlers_run;
extern atomic_ulong shared_sum;

void prepare_locks(void);
void verify_locks(void);
void prepare_signals(void);
void await_noise(void);

/* Starts and joins a random tree of threads; the result depends on the seed alone. */
uint64_t run_tree(uint64_t seed);

/* Does nothing, yields, sleeps or computes, to vary who gets somewhere first. */
void dawdle(void);

/* SplitMix64. */
static inline uint64_t next_random(uint64_t *state)
{
	uint64_t x = *state += 0x9e3779b97f4a7c15;
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

/* Players that choose in the same order make the same choices. */
static inline long choose(long bound)
{
	return next_random(&self->plot) % bound;
}

static inline long whim(long bound)
{
	return next_random(&self->whims) % bound;
}

static inline void record(uint64_t value)
{
	self->digest ^= value;
	self->digest = next_random(&self->digest);
}

static inline struct actor *partner(void)
{
	return &actors[self->step->players[!self->role]];
}

static inline void cue_partner(void)
{
	MUST(sem_post(&self->step->cues[!self->role]) == 0);
}

static inline void await_cue(void)
{
	MUST(sem_wait(&self->step->cues[self->role]) == 0);
}

static inline void meet_partner(void)
{
	cue_partner();
	await_cue();
}

static inline void join_expecting(pthread_t thread, const void *expected)
{
	void *result;
	MUST(pthread_join(thread, &result) == 0 && result == expected);
}

/* Repeats a call that SA_RESTART does not cover. EINTR without a handler is a failure. */
#define UNINTERRUPTED(call) \
	({ \
		long result_, before_; \
		while (before_ = handlers_run, (result_ = (call)) < 0 && errno == EINTR) \
			MUST(handlers_run != before_); \
		result_; \
	})
