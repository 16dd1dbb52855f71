/*
 * Threads: what the scheduler knows of each user-level thread.
 *
 * Records live in chunks that are never unmapped, so a stale pointer reads a free or reused record
 * rather than faulting. A thread id encodes the record's slot, which makes look-up a calculation.
 */
#ifndef MN_CORE_THREAD_H
#define MN_CORE_THREAD_H

#include "core/cache.h"
#include "core/list.h"
#include "core/timer.h"

/* X(IDENTIFIER, name). What `wait_object` holds is in the comment. */
#define WAIT_REASONS(X) \
	X(FUTEX, "futex")	/* the address */ \
	X(PI_FUTEX, "pi_futex") /* the address */ \
	X(SLEEP, "sleep") \
	X(READ, "read")	      /* the descriptor */ \
	X(WRITE, "write")     /* the descriptor */ \
	X(ACCEPT, "accept")   /* the descriptor */ \
	X(CONNECT, "connect") /* the descriptor */ \
	X(POLL, "poll")	      /* the first descriptor */ \
	X(EPOLL, "epoll")     /* the descriptor */ \
	X(SIGNAL, "signal")   /* the set awaited */

#define PIN_CAUSES(X) \
	X(CALL, "call")		      /* for the length of one call, such as fork */ \
	X(REQUESTED, "requested")     /* mnthread.h */ \
	X(SHARED_LOCK, "shared_lock") /* a robust or PI mutex shared with other processes */ \
	X(SIGNALS, "signals")	      /* the kernel must aim signals at the thread */ \
	X(CPU_TIMER, "cpu_timer")     /* a timer runs on the thread's CPU clock */ \
	X(GS_BASE, "gs_base") \
	X(KERNEL_OBJECT, "kernel_object") /* a ring, tracee or counter knows the kernel thread */ \
	X(AFFINITY, "affinity") \
	X(PRIORITY, "priority") \
	X(PRIVILEGES, "privileges") \
	X(SECCOMP, "seccomp") \
	X(KERNEL_STATE, "kernel_state") /* any other state that the kernel keeps per thread */

#define AS_WAIT_REASON(id, name) WAIT_##id,
#define AS_PIN_CAUSE(id, name) PIN_##id,
enum wait_reason { WAIT_REASONS(AS_WAIT_REASON) WAIT_REASON_COUNT };
enum pin_cause { PIN_CAUSES(AS_PIN_CAUSE) PIN_CAUSE_COUNT };

/* WAITING becomes one of the last three by a compare-and-swap; the winner queues the thread. */
enum wait_state { AWAKE, WAITING, WOKEN, TIMED_OUT, INTERRUPTED };

enum attention {
	ATTENTION_SIGNAL = ATTENTION_INTERRUPT_BIT, /* ends waits and blocking calls */
	ATTENTION_PREEMPT = 2,
	ATTENTION_MIGRATE = 4, /* another thread has pinned this one */
	ATTENTION_CONTEXT =
		8, /* the call is finished on the way out, with every register at hand */
};

enum {
	THREAD_RECORD_SIZE = 384, /* struct thread, then whatever preload/ keeps per thread */
	THREADS_PER_CHUNK = 256,
	THREAD_SLOTS = 1 << 21,
	THREAD_NAME_SIZE = 16,
};

struct worker;

/* Unless noted, a field is written by the thread itself or by the worker switching to it. */
struct thread {
	struct fiber fiber;
	_Atomic uint8_t wait;	   /* enum wait_state */
	uint8_t reason;		   /* enum wait_reason, while WAITING */
	_Atomic uint8_t runs_long; /* a score, see thread_runs_long(); the monitor sets it too */
	uint8_t preemptions;	   /* since it last waited, saturating */
	_Atomic uint16_t pins;	   /* a bit per enum pin_cause; anyone sets, the thread clears */
	uint8_t io_streak;	   /* transfers since it last switched */
	uint8_t solitary_waits;	   /* see solitude.h */
	struct thread *next;	   /* in a global queue, under the scheduler's lock */
	uint64_t since; /* ticks when it parked or became runnable; the waker writes too */
	_Atomic uint64_t cpu_ticks;	 /* of finished slices */
	_Atomic(struct worker *) worker; /* where it runs, or last ran */

	/* Under the futex bucket's lock while the thread is in the table. */
	_Atomic uintptr_t wait_object;
	struct link futex_link;
	_Atomic(struct thread *) next_address;
	uint32_t futex_bits;
	uint32_t waits;
	_Atomic bool in_futex_table;

	uint8_t slow_call_score; /* 1: `slow_call` has been slow; more: it has been seen to sleep */
	uint16_t slow_call;

	_Atomic int32_t tid; /* 0 while the record is free */
	uint32_t slot, generation;
	_Atomic(struct worker *) home; /* a kernel thread of its own, if it ever needed one */
	struct timer timer;	       /* its deadline is NEVER for an untimed wait */
	_Atomic uint64_t cpu_reported; /* keeps the CPU clock from running backwards */
	char name[THREAD_NAME_SIZE];
};

struct thread_table {
	_Atomic uint32_t slots; /* how many have ever been used */
	char *chunks[THREAD_SLOTS / THREADS_PER_CHUNK];
};

extern INTERNAL struct thread_table thread_table;

static inline struct thread *this_thread(void)
{
	return local_pointer(LOCAL_FIBER);
}

static inline struct thread *thread_at(uint32_t slot)
{
	return (struct thread *)(thread_table.chunks[slot / THREADS_PER_CHUNK] +
				 (size_t)(slot % THREADS_PER_CHUNK) * THREAD_RECORD_SIZE);
}

/* The first live thread in a slot from `slot` on, or NULL. */
struct thread *thread_from(uint32_t slot);

#define for_each_thread(t) \
	for (__auto_type(t) = thread_from(0); (t); (t) = thread_from((t)->slot + 1))

/* Ids that we make lie above every id of the kernel's. */
static inline bool tid_is_virtual(long tid)
{
	return tid >= 1 << 26 && tid < 1 << 28;
}

/* Returns the main thread's record, in slot 0, or NULL. */
struct thread *threads_init(int pid);
/* A record with a new id in *tid, or NULL. The thread is live once its `tid` field is set. */
struct thread *thread_allocate(int32_t *tid);
void thread_free(struct thread *thread);
/* The record that has or last had this id. Compare its `tid` before relying on it. */
struct thread *thread_by_virtual_tid(int32_t tid);
bool threads_visit_depot(depot_visit_fn *visit);

#endif
