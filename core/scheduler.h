/*
 * The scheduler. A thread runs on a worker that holds a processor; there are as many processors as
 * threads should run at once.
 *
 * A woken thread goes to its waker's processor, and as a rule nobody else hears of it: waking a
 * second worker costs more than a hundred switches, and would drag the data that the two threads
 * share between cores. A processor asks for help only when its queue would otherwise wait: it is
 * running a thread whose slices have been long, or threads have already waited. Thieves take only
 * from processors that ask. When the guess is wrong, the monitor notices within a tick.
 *
 * Preempted threads wait in a queue of their own, behind freshly woken ones, and
 * get a turn at intervals.
 */
#ifndef MN_CORE_SCHEDULER_H
#define MN_CORE_SCHEDULER_H

#include "core/cache.h"
#include "core/run_queue.h"
#include "core/worker.h"

enum { MAX_PROCESSORS = 1024, STACK_CLASSES = 8 };

/* Unless noted, only the worker that holds the processor writes a field. */
struct processor {
	struct run_queue queue;
	uint64_t chores_due;	/* ticks: when to look beyond the run queue */
	uint32_t lap_ends;	/* the ring's head once all that waited at the last poll have run */
	uint32_t pages_touched; /* the ring's threads before this have had theirs prefetched */
	uint32_t slices;	/* since the last chores */
	uint32_t arrivals;	/* those of a thread that had last run elsewhere */
	uint64_t busy_since;	/* ticks: when its worker last had time to spare */
	uint64_t ring_moved_at; /* ticks: the last chores that found the ring moving or empty */
	uint32_t head_at_chores;	  /* shows whether the ring has moved since */
	_Atomic uint64_t asked_for_help;  /* ticks: when it last did */
	uint64_t last_start;		  /* ticks: when a new thread was last queued here */
	uint32_t hog_intervals;		  /* that have yet to be counted into the next field */
	uint64_t hog_due;		  /* ticks: when a preempted thread next gets a turn */
	_Atomic uint64_t protected_until; /* ticks: the end of such a turn */

	_Alignas(CACHE_LINE) struct timers timers;
	struct magazine threads, buffers;
	struct lock stacks_lock; /* lets anyone empty the stack magazines */
	struct magazine stacks[STACK_CLASSES];

	/* Under the scheduler's lock. */
	_Alignas(CACHE_LINE) _Atomic(struct worker *) worker; /* NULL while idle */
	struct processor *next_idle;
	uint32_t index;

	/* The monitor's notes from its last look. */
	uint32_t seen_call;
	uint64_t seen_call_at;
	bool false_alarm; /* the last call that it took a second look at had ended */
};

struct thread_queue {
	struct thread *first, *last;
	_Atomic uint32_t length;
};

/* Written under `lock`; atomic fields are also read without it, as hints. */
struct scheduler {
	struct lock lock;
	struct thread_queue woken; /* overflow, and threads woken away from any processor */
	struct thread_queue hogs;
	struct processor *idle;
	struct link *spare_workers; /* asleep on their bells, latest first */
	_Atomic uint32_t pool_size;
	_Atomic uint64_t activations; /* of idle processors */

	_Alignas(CACHE_LINE) _Atomic uint32_t idle_count;
	_Atomic uint32_t searching;	  /* workers looking for threads to steal; atomic */
	_Atomic(struct worker *) poller;  /* the idle worker that waits for descriptors */
	_Atomic(struct worker *) watcher; /* the idle worker that wakes first... */
	_Atomic int64_t watched_until;	  /* ...at this monotonic time */
	_Atomic uint64_t contended_until; /* ticks: till then, waiting is no reason to spread */
	_Atomic uint64_t crowded_until;	  /* ticks: see machine_is_crowded() */
	_Atomic bool starved;		  /* the last attempt to start a worker failed */
	_Atomic bool stopped;		  /* every thread is pinned, and the pool is gone */

	_Alignas(CACHE_LINE) _Atomic uint32_t limit; /* processors with a lower index are in use */
	_Atomic uint32_t created;
	_Atomic uint8_t newcomers_run_long; /* the score that the latest first slice left */
	struct processor *processors[MAX_PROCESSORS];
};

/* Durations that the policy uses, in ticks. */
struct tuning {
	uint64_t long_slice, long_wait, chore_interval, poll_interval, hog_interval, spin;
	uint64_t checked_slice, mark_interval, help_window, inherited_slice, contention, grace,
		saturation, crowded_saturation, crowding, worthwhile_slice;
};

extern INTERNAL struct scheduler scheduler;
extern INTERNAL struct tuning tuning;

/* Retired processors included: they may still hold timers. */
#define for_each_processor(p) \
	for (struct processor **p##_at = scheduler.processors, *(p); \
	     p##_at < scheduler.processors + scheduler.created && ((p) = *p##_at); p##_at++)

static inline struct processor *this_processor(void)
{
	return this_worker()->processor;
}

static inline bool global_work_waits(void)
{
	return load_relaxed(scheduler.woken.length) || load_relaxed(scheduler.hogs.length);
}

/* A long slice adds to a thread's score and a short one takes 1 off: one alone may be bad luck. */
enum { LONG_SLICE_SCORE = 2, LIKELY_LONG = 3, RUNS_LONG = 6 };

static inline bool thread_runs_long(struct thread *thread)
{
	return thread && load_relaxed(thread->runs_long) >= LIKELY_LONG;
}

/* Whether its worker cannot be counted on to look at its queue, timers or the poller soon. */
static inline bool processor_is_stalled(struct processor *processor)
{
	struct worker *worker = load_relaxed(processor->worker);

	return worker && thread_runs_long(worker_thread(worker));
}

/* Whether `moment` has come. Signed, as ticks from two cores can be slightly out of order. */
static inline bool ticks_reached(uint64_t now, uint64_t moment)
{
	return (int64_t)(now - moment) >= 0;
}

/* A worker has lately had to wait for a CPU, so one more would mostly displace someone else. */
static inline bool machine_is_crowded(uint64_t now)
{
	return now < load_relaxed(scheduler.crowded_until);
}

/* Queues a runnable thread, to run next if `next` and the slot is free. */
void thread_ready(struct thread *thread, bool next);
/* The same for many threads in a row; ask_for_help_if_needed() must follow. */
void thread_enqueue(struct thread *thread, bool next);
void ask_for_help_if_needed(void);
/* Queues a new thread. */
void thread_start(struct thread *thread);

/* Leaves the current thread, which is parked or already queued. `cause` is a switch counter. */
void switch_away(struct thread *self, enum counter cause);
/* Lets other runnable threads go first. Returns false if there were none. */
bool thread_yield(struct thread *self, enum counter cause);

/* After work that did not have to wait: a thread whose I/O always succeeds must let others run. */
static inline void spend_budget(void)
{
	enum { CALLS_PER_TURN = 32 };
	struct thread *self = this_thread();

	if (unlikely(++self->io_streak >= CALLS_PER_TURN)) {
		self->io_streak = 0;
		thread_yield(self, COUNT_SWITCHES_BUDGET);
	}
}

void thread_preempt(struct thread *self);
/* Moves the current thread to where it belongs: its home if it is pinned, else a processor. */
void thread_migrate(struct thread *self);
/* Ends the current thread. `last_rites` runs once its stack is no longer in use. */
_Noreturn void thread_exit(struct thread *self, void (*last_rites)(struct thread *));

/* What a pool worker or home does whenever it has no thread. */
_Noreturn void worker_loop(void);

#endif
