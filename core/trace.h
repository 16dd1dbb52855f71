/*
 * The trace recorder. Each worker writes events to a ring of its own, which one reader drains.
 *
 * All rings are carved from one mapping, so memory is bounded and recording makes no syscall. A
 * worker whose ring is full drops the event and counts it: waiting would change the schedule that
 * is being observed. The numbers in this file are part of the trace's format.
 */
#ifndef MN_CORE_TRACE_H
#define MN_CORE_TRACE_H

#include "core/thread.h"

enum trace_event {
	TRACE_CREATE, /* the current thread has created `thread` */
	TRACE_RUN,    /* this worker starts to run `thread` */
	TRACE_STOP,   /* it stops; the argument is the cause, a COUNT_SWITCHES_* */
	TRACE_WAKE,   /* the current thread, if any, wakes `thread`; the argument is a wait_state */
	TRACE_STEAL,  /* no thread; the argument is how many were taken */
	TRACE_HANDOFF, /* `thread` loses its processor; the argument is the syscall it is in */

	/* The recorder's own. */
	TRACE_NAME, /* `thread` has this name from now on */
	TRACE_LOST, /* `value` events are missing before this one */
	TRACE_RATE, /* `value` is a better measure of nanoseconds per tick */
};

enum trace_cause {
	CAUSE_PARK,
	CAUSE_YIELD,
	CAUSE_BUDGET,
	CAUSE_PREEMPT,
	CAUSE_MIGRATE,
	CAUSE_EXIT
};

struct trace_entry {
	uint64_t ticks;
	int32_t thread;
	uint32_t worker : 24; /* its kernel thread id */
	uint32_t event : 8;
	union {
		struct {
			uint64_t value; /* the argument; for a stop, the wait object */
			int32_t actor;	/* the current thread, or 0 */
			uint8_t cause, reason;
		};
		char name[THREAD_NAME_SIZE];
	};
};

extern INTERNAL bool trace_enabled;

/* Called on a thread's stack with locks held: it may use 128 bytes of stack and no lock. */
void trace_record(enum trace_event event, const struct thread *thread, uint64_t argument);

/* Returns false if memory is short. */
bool trace_start(void);
/* Gives `take` everything recorded since the last call. Only one kernel thread may call it. */
void trace_drain(void (*take)(const struct trace_entry *entries, size_t count, void *state),
		 void *state);
/* In the child of a fork, whose workers get new records. */
void trace_forget(void);

static inline void trace(enum trace_event event, const struct thread *thread, uint64_t argument)
{
	if (unlikely(trace_enabled))
		trace_record(event, thread, argument);
}

#endif
