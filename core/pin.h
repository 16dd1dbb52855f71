/*
 * Pinning: running a thread on a kernel thread of its own, its home.
 *
 * A home is started for the thread rather than taken from the pool, so that no pool worker is ever
 * changed, and so that another thread can be given one at once, even while it waits. The thread
 * keeps its home, pinned or not, until it ends: the kernel sees it as the parent of its children.
 */
#ifndef MN_CORE_PIN_H
#define MN_CORE_PIN_H

#include "core/scheduler.h"

#define PIN_BIT(cause) (1U << (cause))
/* Causes that change a kernel thread in a way that its children inherit. */
#define INHERITED_PINS \
	(PIN_BIT(PIN_AFFINITY) | PIN_BIT(PIN_PRIORITY) | PIN_BIT(PIN_PRIVILEGES) | \
	 PIN_BIT(PIN_SECCOMP) | PIN_BIT(PIN_KERNEL_STATE))

/* Starts a home that is a copy of the pool's workers, or of the caller's own. NULL on failure. */
struct worker *home_start(void);
struct worker *home_start_as_copy(unsigned long unshared);
/* Gives the home to the thread, or dismisses it if the thread has one already. */
void home_offer(struct thread *thread, struct worker *home);
void home_dismiss(struct worker *home);
/* The current thread's home, started if need be. NULL on failure. */
struct worker *home_of_self(void);

/* The thread must have a home. It moves there as soon as it next runs. */
void thread_pin(struct thread *thread, enum pin_cause cause);
/* Pins the current thread and moves it. Returns false if no home can be started. */
bool pin_self(enum pin_cause cause);
/* The thread moves back to the pool, if that was its last pin, on its way out of the gate. */
void unpin_self(enum pin_cause cause);
/*
 * The same, but it stays until it next parks or has made a few calls: fork is followed by wait.
 * The main thread never stays, as the leader could not keep watch meanwhile.
 */
void unpin_self_lazily(enum pin_cause cause);

static inline bool at_home(void)
{
	return load_relaxed(this_worker()->role) == WORKER_HOME;
}

/* What the leader does in place of sleeping while the main thread is on the pool. */
extern INTERNAL void (*leader_keeps_watch)(void);
/* What the main thread does there once it has pinned or unpinned itself. */
extern INTERNAL void (*leader_follows_pins)(void);

/* For the scheduler. */
void home_assign(struct thread *thread);
struct thread *home_wait(struct worker *self);

#endif
