/*
 * Timers: a pairing heap per processor and clock.
 *
 * Nodes are embedded, so arming cannot fail, and it takes constant time: most timed waits end long
 * before their deadline. Wall-clock deadlines have their own heap so that they follow a step of
 * that clock.
 */
#ifndef MN_CORE_TIMER_H
#define MN_CORE_TIMER_H

#include "core/lock.h"

enum timer_clock { TIMER_MONOTONIC, TIMER_REALTIME, TIMER_CLOCKS };

struct deadline {
	int64_t ns;
	enum timer_clock clock;
};

#define NO_DEADLINE ((struct deadline){NEVER, TIMER_MONOTONIC})

struct timer {
	struct deadline deadline;
	struct timer *child, *sibling;
	struct timer *previous; /* the parent of a first child, else the elder sibling */
	_Atomic(struct timers *) armed_in;
};

struct timers {
	struct lock lock;
	struct timer *root[TIMER_CLOCKS];
	_Atomic int64_t earliest[TIMER_CLOCKS]; /* read without the lock */
};

void timers_init(struct timers *timers);
void timer_arm(struct timers *timers, struct timer *timer);
/* After this, `expire` is not running for the timer and never will. */
void timer_disarm(struct timer *timer);
/* Calls `expire`, under the lock, for every timer of `clock` that is due at `now`. */
void timers_expire(struct timers *timers, enum timer_clock clock, int64_t now,
		   void (*expire)(struct timer *));

#endif
