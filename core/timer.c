#include "core/timer.h"

static struct timer *meld(struct timer *a, struct timer *b)
{
	if (!a || !b)
		return a ? a : b;
	struct timer *parent = b->deadline.ns < a->deadline.ns ? b : a;
	struct timer *child = parent == a ? b : a;

	child->previous = parent;
	child->sibling = parent->child;
	if (child->sibling)
		child->sibling->previous = child;
	parent->child = child;
	return parent;
}

/* Melds siblings in pairs from the left, then the pairs from the right. */
static struct timer *meld_siblings(struct timer *first)
{
	struct timer *pairs = NULL, *root = NULL;

	while (first) {
		struct timer *second = first->sibling;
		struct timer *rest = second ? second->sibling : NULL;
		struct timer *pair = meld(first, second);

		pair->sibling = pairs;
		pairs = pair;
		first = rest;
	}
	while (pairs) {
		struct timer *rest = pairs->sibling;

		pairs->sibling = NULL;
		root = meld(root, pairs);
		pairs = rest;
	}
	return root;
}

static void set_root(struct timers *timers, enum timer_clock clock, struct timer *root)
{
	timers->root[clock] = root;
	store_relaxed(timers->earliest[clock], root ? root->deadline.ns : NEVER);
}

static void unlink_timer(struct timers *timers, struct timer *timer)
{
	enum timer_clock clock = timer->deadline.clock;
	struct timer *rest = timers->root[clock];

	if (timer == rest) {
		rest = NULL;
	} else {
		*(timer->previous->child == timer ? &timer->previous->child
						  : &timer->previous->sibling) = timer->sibling;
		if (timer->sibling)
			timer->sibling->previous = timer->previous;
	}
	set_root(timers, clock, meld(rest, meld_siblings(timer->child)));
}

void timers_init(struct timers *timers)
{
	*timers = (struct timers){.earliest = {NEVER, NEVER}};
}

void timer_arm(struct timers *timers, struct timer *timer)
{
	enum timer_clock clock = timer->deadline.clock;

	timer->child = timer->sibling = NULL;
	store_relaxed(timer->armed_in, timers);
	lock_take(&timers->lock, RANK_TIMERS);
	set_root(timers, clock, meld(timers->root[clock], timer));
	lock_release(&timers->lock, RANK_TIMERS);
}

void timer_disarm(struct timer *timer)
{
	/* Acquire: if it has expired, `expire` has returned. Partner: timers_expire(). */
	struct timers *timers = load_acquire(timer->armed_in);

	if (!timers)
		return;
	lock_take(&timers->lock, RANK_TIMERS);
	if (load_relaxed(timer->armed_in)) {
		unlink_timer(timers, timer);
		store_relaxed(timer->armed_in, NULL);
	}
	lock_release(&timers->lock, RANK_TIMERS);
}

void timers_expire(struct timers *timers, enum timer_clock clock, int64_t now,
		   void (*expire)(struct timer *))
{
	struct timer *timer;

	if (load_relaxed(timers->earliest[clock]) > now)
		return;
	lock_take(&timers->lock, RANK_TIMERS);
	while ((timer = timers->root[clock]) && timer->deadline.ns <= now) {
		unlink_timer(timers, timer);
		expire(timer);
		store_release(timer->armed_in, NULL);
	}
	lock_release(&timers->lock, RANK_TIMERS);
}
