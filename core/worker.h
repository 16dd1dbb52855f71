/*
 * Workers: the runtime's kernel threads.
 *
 * Pool workers run any thread, and must stay alike in every respect that the kernel keeps per
 * thread. Whatever would make one differ happens on a home: a worker that belongs to one thread
 * and ends with it. The process's first kernel thread is the main thread's home.
 *
 * Records are reused but never unmapped, so the list can be walked without a lock.
 */
#ifndef MN_CORE_WORKER_H
#define MN_CORE_WORKER_H

#include <signal.h>

#include "core/thread.h"
#include "x86/kernel_call.h"

enum counter {
#define COUNTER(id, key, meaning) COUNT_##id,
#include "core/counters.def"
#undef COUNTER
	COUNTER_COUNT
};

enum worker_role {
	WORKER_UNUSED,
	WORKER_POOL,
	WORKER_HOME,
	WORKER_MONITOR,
	WORKER_SERVICE, /* has a descriptor table of its own, empty at first */
};

/* The bits of `call_state`. The rest counts calls, so that a swap cannot hit a later one. */
enum {
	CALL_ACTIVE = 1,     /* in a real syscall that may block */
	CALL_KICKED = 2,     /* a kick is on its way */
	CALL_HANDED_OFF = 4, /* the monitor has taken the processor */
	CALL_NO_KICKS = 8,   /* one would outlive an exec, and kill the new program */
	CALL_SEQUENCE = 16,
};

enum {
	KICK_SIGNAL = 33,	    /* glibc keeps it from programs */
	SPARE_KICK_SIGNAL = SIGBUS, /* not queued, so it still arrives at RLIMIT_SIGPENDING */
	DELAY_BUCKETS = 64,
	WORKER_SIGNAL_STACK_SIZE = 96 << 10,
};

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define FAULT_SIGNALS \
	(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | \
	 SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))
/* No worker ever blocks these, and their handler is always the runtime's. */
#define RUNTIME_SIGNALS (FAULT_SIGNALS | SIGNAL_BIT(KICK_SIGNAL))

enum forbidden {
	FORBIDDEN_EQUIPPING = 1,
	FORBIDDEN_MAPPING = 2,
	FORBIDDEN_EVERYTHING = 4,
	FORBIDDEN_SET_TSC = 8
};

struct processor;

/* Unless noted, only the worker itself writes a field. */
struct worker {
	struct cpu_local local;
	struct processor *processor;  /* while it is idle, written under the scheduler's lock */
	_Atomic uint64_t slice_start; /* ticks */
	struct thread *chosen;	      /* taken from a queue, but not yet switched to */
	uint64_t helping;	      /* ticks of this slice spent waking other workers */
	uint64_t batch_time;	      /* ticks, while it wakes threads from its own stack; else 0 */
	uint64_t counters[COUNTER_COUNT];
	uint64_t delays[DELAY_BUCKETS]; /* run-queue delays, by the highest bit of their ticks */

	_Atomic uint32_t call_state;
	_Atomic bool kick_refused; /* anyone sets it; whoever clears it sends the kick again */
	long call_number;	   /* of the blocking call */
	_Atomic uint32_t polling;  /* odd while it uses one of the poller's descriptors */
	_Atomic uint64_t cpu_mark; /* its kernel CPU clock, in ns, at... */
	uint64_t cpu_marked_at;	   /* ...this tick count */
	_Atomic uint64_t charged;  /* ticks that threads have been charged since */
	void *excursion;	   /* a spare stack for traps */
	bool searching;		   /* counted in scheduler.searching */
	bool stole;		   /* its last work came from another processor */
	bool stands_down;	   /* it has passed its threads to a busier processor */

	_Atomic uint32_t bell;		   /* the futex that it sleeps on; anyone rings */
	struct link spare_link;		   /* under the scheduler's lock... */
	bool spare;			   /* ...as is this */
	_Atomic(struct thread *) assigned; /* a home's thread, once runnable; its waker writes */
	_Atomic(struct thread *) resident; /* whose home this is */
	struct deadline wait_ends;	   /* of its thread's wait: a home keeps its own time */
	uint8_t calls_until_leaving;	   /* for a thread that is here without a pin */
	_Atomic bool dismissed;		   /* a home that is no longer needed */
	bool changed;			   /* its kernel state differs from the pool's */
	uint8_t forbidden; /* enum forbidden: what a confined worker's filter rules out */
	bool confined;	   /* may make no syscall of ours but futex */

	/* Under the workers' lock. */
	_Atomic int role;
	_Atomic int32_t tid; /* the kernel sets it, and clears it when the thread is gone */
	void (*main)(void);
	_Atomic bool errand_due, on_errand;
	long errand_result;
	_Atomic uint32_t errands_done;
	struct worker *next; /* constant */

	/* For preload/: a signal that the kernel delivered here, and the mask that it was given. */
	siginfo_t inbox, fault;
	_Atomic bool inbox_full;
	uint64_t kernel_mask;

	uint32_t locks_held; /* debug builds: a bit per rank */
	uint64_t random;     /* debug builds: state of the perturbation */
	void *trace;	     /* core/trace.c */
};

extern INTERNAL _Atomic(struct worker *) all_workers;
extern INTERNAL struct worker *leader;
extern INTERNAL int process_id;

/* Unused records included: they keep their counters. */
#define for_each_worker(w) for (struct worker * (w) = all_workers; (w); (w) = (w)->next)

static inline struct worker *this_worker(void)
{
	return local_pointer(LOCAL_SELF);
}

static inline bool on_worker(void)
{
	return (gs_read() & GS_TAG_MASK) == GS_TAG;
}

static inline struct thread *worker_thread(struct worker *worker)
{
	return (struct thread *)load_relaxed(worker->local.fiber);
}

static inline void count(enum counter counter)
{
	this_worker()->counters[counter]++;
}

/* Sets the kernel thread's whole signal mask, for a moment, and returns the one to put back. */
static inline uint64_t swap_kernel_mask(uint64_t mask)
{
	uint64_t old = 0;

	sys(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &old, sizeof mask);
	return old;
}

uint64_t counter_total(enum counter counter);

/* Makes the calling kernel thread the leader. Returns false if memory is short. */
bool workers_init(void);
/* Gives the calling worker its signal stack and Syscall User Dispatch. Returns 0 or -errno. */
long worker_equip(void);
/* Sets the calling worker's signal mask in the kernel. */
void worker_set_mask(uint64_t mask);

/* Starts a copy of the calling kernel thread, less the clone flags in `unshared`. May give NULL. */
struct worker *worker_start(enum worker_role role, void (*main)(void), unsigned long unshared);
_Noreturn void worker_exit(void);

void worker_ring(struct worker *worker);
/* Sleeps until the bell has been rung, and returns true; or false at the deadline. */
bool worker_sleep(struct deadline deadline);
/* The same without a deadline; it returns false once `fd` is readable, or after a signal. */
bool worker_sleep_or_poll(int fd);
void worker_signal(struct worker *worker);
/* Kicks it for an errand, even in a blocking call. */
void worker_summon(struct worker *worker);

/* Makes a syscall on every kernel thread; each keeps its result in `errand_result`. */
void workers_run_errand(const struct call *call);
/* For the kick handler. */
void worker_do_errand(struct worker *self);

/* Runs code that needs more stack than a thread is sure to have. It must not switch. */
long on_worker_stack(long (*run)(void *), void *argument);
/* Safe on any stack. */
int64_t time_now(enum timer_clock clock);

#endif
