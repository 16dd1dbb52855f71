/*
 * Workers going to sleep while threads become runnable. The search, the idle lists and the bells
 * are the real ones; the kernel is simulated, and a thread ends as soon as it is found. The monitor
 * makes no rounds, as it would hide a lost wake-up behind a delay.
 */
#include "tests/interleave/machine.h"

static long simulated_futex(long number, long word, long op, long value, long until, long e,
			    long f);

#define raw_syscall6 simulated_futex

/* Of worker.c, only the bell is wanted. */
#define time_now unused_time_now
#define worker_start unused_worker_start
#define worker_exit unused_worker_exit
int64_t time_now(enum timer_clock clock);
_Noreturn void worker_exit(void);
// NOLINTBEGIN(bugprone-suspicious-include)
#include "core/worker.c"
#undef time_now
#undef worker_start
#undef worker_exit

#include "core/idle.c"
#include "core/monitor.c"
#include "core/park.c"
#include "core/scheduler.c"
#include "core/search.c"
#include "core/timer.c"
// NOLINTEND(bugprone-suspicious-include)

enum { THREADS = 2, DUE = 1000 };

static struct processor processors[2];
static size_t processors_mapped;
static struct thread threads[THREADS];
static bool runnable[THREADS];
static _Atomic uint32_t asleep[MOST_CPUS], poller_edge;
static int64_t now;

static int64_t frozen_ticks(void)
{
	return SECOND;
}

struct ticks_scale ticks_scale = {TICKS_CLOCK, 1UL << TICKS_RATE_SHIFT, 1UL << TICKS_RATE_SHIFT};
int64_t (*ticks_fallback)(void) = frozen_ticks;
_Atomic uint64_t poller_last_look = SECOND;

int64_t time_now(enum timer_clock clock)
{
	(void)clock;
	return now;
}

/* A sleep with a time-out ends at once, since the other CPUs may take any number of steps first. */
static long simulated_futex(long number, long word, long op, long value, long until, long e, long f)
{
	struct worker *owner = container_of(word, struct worker, bell);
	_Atomic uint32_t *sleeps = &asleep[owner - workers];

	(void)e, (void)f;
	CHECK(number == SYS_futex);
	if (op == FUTEX_WAKE_PRIVATE) {
		*sleeps = false;
	} else if (until) {
		now = DUE;
		return -ETIMEDOUT;
	} else {
		*sleeps = true;
		if (owner->bell == value)
			cpu_wait_while(sleeps, true);
		else
			*sleeps = false;
	}
	return 0;
}

bool poller_wait(struct poll_batch *batch, int64_t until)
{
	(void)batch;
	if (until == NEVER)
		cpu_wait_while(&poller_edge, false);
	if (atomic_exchange(&poller_edge, false))
		return false;
	now = DUE;
	return true;
}

void poller_wake(void)
{
	poller_edge = true;
}

void poller_dispatch(struct poll_batch *batch)
{
	(void)batch;
}

void poller_check(void)
{
}

void *pages_map(size_t size)
{
	CHECK(size == sizeof *processors);
	return &processors[processors_mapped++];
}

void pages_unmap(void *pages, size_t size)
{
	(void)pages, (void)size;
}

/* The pool cannot grow, so the workers that there are must do. */
struct worker *worker_start(enum worker_role role, void (*main)(void), unsigned long unshared)
{
	(void)role, (void)main, (void)unshared;
	return NULL;
}

void worker_exit(void)
{
	violation("no worker exits");
}

void worker_kick(struct worker *worker, struct thread *thread)
{
	(void)worker, (void)thread;
	violation("no worker is kicked");
}

void home_assign(struct thread *thread)
{
	(void)thread;
	violation("no thread is pinned");
}

static void set_up_pool(int size)
{
	workers_set_up();
	CHECK(processors_init(size));
	scheduler.pool_size = size;
	for (int i = 0; i < size; i++) {
		CHECK(processor_try_acquire(&workers[i]));
		workers[i].processor->busy_since = ticks_now(); /* not saturated */
	}
}

static void one_worker(void)
{
	set_up_pool(1);
}

static void two_workers(void)
{
	set_up_pool(2);
	ignore_memory((void *)&scheduler.activations, sizeof scheduler.activations);
}

static void worker(void)
{
	for (;;) {
		struct thread *thread = search_for_thread(this_worker());

		CHECK(this_processor() && this_processor()->worker == this_worker());
		CHECK(runnable[thread - threads]);
		runnable[thread - threads] = false;
	}
}

/* As a pinned thread wakes another: it has no processor. */
static void make_ready(int index)
{
	runnable[index] = true;
	thread_ready(&threads[index], true);
}

static void wake_first(void)
{
	make_ready(0);
}

static void wake_second(void)
{
	make_ready(1);
}

static void wake_both(void)
{
	make_ready(0);
	make_ready(1);
}

static void worker_with_sleeper(void)
{
	runnable[0] = true;
	park_prepare(&threads[0], WAIT_SLEEP, 0);
	threads[0].timer.deadline = (struct deadline){DUE, TIMER_MONOTONIC};
	timer_arm(&this_processor()->timers, &threads[0].timer);
	worker();
}

/* The thread that it finds never ends. */
static void worker_that_stays_busy(void)
{
	CHECK(search_for_thread(this_worker()) == &threads[0]);
}

static void monitor_going_to_sleep(void)
{
	monitor.worker = this_worker();
	for (int tick = 0; tick < 2; tick++) {
		if (fall_asleep())
			worker_sleep(NO_DEADLINE);
		monitor.asleep = false;
	}
}

static void monitor_is_awake(void)
{
	CHECK(all_cpus_finished());
}

static void nothing_waits(void)
{
	CHECK(!runnable[0] && !runnable[1]);
	CHECK(scheduler.idle_count == scheduler.limit);
	CHECK(scheduler.searching == 0); /* or nobody would call a helper again */
	CHECK(scheduler.poller);
}

const struct scenario scenarios[] = {
	{"one_worker", one_worker, {worker, wake_first, wake_second}, nothing_waits},
	{"two_workers", two_workers, {worker, worker, wake_first}, nothing_waits},
	{"two_threads", two_workers, {worker, worker, wake_both}, nothing_waits},
	{"deadline", two_workers, {worker_with_sleeper, worker}, nothing_waits},
	{"monitor",
	 one_worker,
	 {worker_that_stays_busy, wake_first, monitor_going_to_sleep},
	 monitor_is_awake},
	{0},
};
