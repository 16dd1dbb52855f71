/* The points at which the scheduler reports events to the trace recorder. */
#ifndef MN_CORE_TRACE_H
#define MN_CORE_TRACE_H

#include "core/thread.h"

enum trace_event {
	TRACE_CREATE,  /* the current thread has created `thread` */
	TRACE_RUN,     /* this worker starts to run `thread` */
	TRACE_STOP,    /* it stops; the argument is the cause, a COUNT_SWITCHES_* */
	TRACE_WAKE,    /* the current thread, if any, wakes `thread`; the argument is a wait_state */
	TRACE_STEAL,   /* no thread; the argument is how many were taken */
	TRACE_HANDOFF, /* `thread` loses its processor; the argument is the syscall it is in */
};

extern INTERNAL bool trace_enabled;

/* Called on a thread's stack with locks held: it may use 128 bytes of stack and no lock. */
void trace_record(enum trace_event event, const struct thread *thread, uint64_t argument);

static inline void trace(enum trace_event event, const struct thread *thread, uint64_t argument)
{
	if (unlikely(trace_enabled))
		trace_record(event, thread, argument);
}

#endif
