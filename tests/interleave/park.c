/*
 * Futex and condition waits against wakes, requeues, time-outs and signals. Each waiter has a CPU
 * to itself, which stands still from its switch until somebody queues it.
 */
#include "tests/interleave/machine.h"

#include "preload/linux/time.h"

#define time_has_passed() ((void)0)

// NOLINTBEGIN(bugprone-suspicious-include)
#include "core/condition.c"
#include "core/futex_table.c"
#include "core/park.c"
#include "core/timer.c"
#include "preload/linux/futex.c"
// NOLINTEND(bugprone-suspicious-include)

enum { WAITERS = 2, DUE = 1 };

struct scheduler scheduler;

static struct processor processor;
static struct futex_bucket buckets[1 << FUTEX_BUCKET_BITS];
static struct thread threads[WAITERS], stand_in;
static _Alignas(CACHE_LINE) _Atomic uint32_t words[2]; /* in different buckets */
static _Atomic uint32_t runnable[WAITERS];
static int times_queued[WAITERS];
static int wakes_unaccounted; /* those that wakers counted, less those that waiters saw */

void thread_enqueue(struct thread *thread, bool next)
{
	(void)next;
	CHECK(times_queued[thread - threads]++ == 0);
	store_release(runnable[thread - threads], true);
}

void thread_ready(struct thread *thread, bool next)
{
	thread_enqueue(thread, next);
}

void switch_away(struct thread *self, enum counter cause)
{
	(void)cause;
	cpu_wait_while(&runnable[self - threads], false);
	store_relaxed(runnable[self - threads], false);
	times_queued[self - threads]--;
}

void ask_for_help_if_needed(void)
{
}

bool signal_interrupts(struct task *self)
{
	(void)self;
	return true;
}

void monitor_wake_by(int64_t time)
{
	(void)time;
}

void worker_kick(struct worker *worker, struct thread *thread)
{
	(void)worker, (void)thread;
}

int64_t time_now(enum timer_clock clock)
{
	(void)clock;
	return DUE;
}

struct thread *thread_allocate(int32_t *tid)
{
	*tid = 0;
	return &stand_in;
}

void thread_free(struct thread *thread)
{
	CHECK(thread == &stand_in && !thread->in_futex_table);
}

static void set_up(void)
{
	workers_set_up();
	futex_buckets = buckets;
	timers_init(&processor.timers);
	scheduler.processors[0] = &processor;
	for (int i = 0; i < WAITERS; i++) {
		workers[i].local.fiber = &threads[i].fiber;
		threads[i].tid = i + 1;
	}
	workers[0].processor = &processor;
}

static long wait_on(int word, int64_t until)
{
	long result = wait((uint32_t *)&words[word], 0, FUTEX_BITSET_MATCH_ANY,
			   (struct deadline){until, TIMER_MONOTONIC});

	CHECK(result != -ETIMEDOUT || until != NEVER);
	CHECK(result != 0 || words[0] || words[1]);
	CHECK(!this_thread()->in_futex_table && times_queued[cpu_index()] == 0);
	wakes_unaccounted -= result == 0;
	return result;
}

static void wake(int word, int at_most)
{
	store_release(words[word], 1); /* no fence: a program need not have one */
	int woken = futex_wake((uintptr_t)&words[word], at_most, FUTEX_BITSET_MATCH_ANY);

	CHECK(woken <= at_most);
	wakes_unaccounted += woken;
}

static void waiter(void)
{
	wait_on(0, NEVER);
}

static void timed_waiter(void)
{
	wait_on(0, DUE);
}

/* Like a mutex's waiter, it passes on a wake-up if, and only if, it has used one up. */
static void timed_relay(void)
{
	if (wait_on(0, DUE) == 0)
		wake(0, 1);
}

static void waiter_twice(void)
{
	wait_on(0, DUE);
	wait_on(1, NEVER);
}

static void wake_one(void)
{
	wake(0, 1);
}

static void wake_one_twice(void)
{
	wake(0, 1);
	wake(0, 1);
}

static void wake_each_word(void)
{
	wake(0, 1);
	wake(1, 1);
}

static void move_and_wake(void)
{
	struct call call = {SYS_futex, {(long)&words[0], 0, 0, 0, (long)&words[1], 1}};

	store_release(words[0], 1);
	CHECK(requeue(&call, true, 0, WAITERS) >= 0);
	wake(1, WAITERS);
}

/* words[1] stands for the mutex: the signaller gets it once the waiter has joined. */
static void wait_on_condition(int64_t until)
{
	static const _Atomic bool never;
	struct deadline deadline = {until, TIMER_MONOTONIC};
	struct thread *self = this_thread(), *entry = self;

	condition_join(self, (uintptr_t)&words[0]);
	store_release(words[1], 1);
	enum wait_state state = park(self, deadline);

	if (state == INTERRUPTED) {
		self->fiber.attention = 0;
		entry = condition_leave_stand_in(self);
	}
	while (entry && state == INTERRUPTED)
		state = condition_wait_for(entry, deadline, &never);
	bool signalled = !entry || (entry == self && state == WOKEN) || condition_leave(entry);

	wakes_unaccounted -= signalled;
}

static void condition_waiter(void)
{
	wait_on_condition(NEVER);
}

/* A claim that came late would end the second wait. */
static void timed_condition_waiter(void)
{
	wait_on_condition(DUE);
	park_prepare(this_thread(), WAIT_SLEEP, 0);
	full_fence();
	CHECK(park_cancel(this_thread()) != WOKEN);
}

static void signal_condition(void)
{
	cpu_wait_while(&words[1], 0);
	uintptr_t condition = (uintptr_t)&words[0];
	int woken = condition_may_have_waiters(condition) ? condition_wake(condition, 1) : 0;

	wakes_unaccounted += woken;
}

static void interrupt_once(void)
{
	if (thread_claim(&threads[0], INTERRUPTED))
		thread_ready(&threads[0], true);
}

static void timer(void)
{
	deadlines_expire(&processor);
}

static void signaller(void)
{
	thread_interrupt(&threads[0], ATTENTION_SIGNAL);
}

static void all_are_awake(void)
{
	CHECK(all_cpus_finished());
	CHECK(wakes_unaccounted == 0);
	CHECK(!buckets[0].first && !buckets[1].first && !processor.timers.root[TIMER_MONOTONIC]);
	CHECK(!times_queued[0] && !times_queued[1]);
}

/* The first may rightly be waiting, if the timer was looked at before it was armed. */
static void second_is_awake(void)
{
	CHECK(threads[1].wait != WAITING && wakes_unaccounted == 0);
}

const struct scenario scenarios[] = {
	{"wake", set_up, {waiter, waiter, wake_one_twice}, all_are_awake},
	{"signal", set_up, {waiter, signaller}, all_are_awake},
	{"wake_timeout_signal", set_up, {timed_waiter, wake_one, timer, signaller}, all_are_awake},
	{"timeout_uses_no_wake", set_up, {timed_relay, waiter, wake_one, timer}, second_is_awake},
	{"late_timer", set_up, {waiter_twice, wake_each_word, timer}, all_are_awake},
	{"requeue", set_up, {timed_waiter, move_and_wake, timer}, all_are_awake},
	{"condition_signal",
	 set_up,
	 {condition_waiter, signal_condition, interrupt_once},
	 all_are_awake},
	{"condition_timeout",
	 set_up,
	 {timed_condition_waiter, signal_condition, timer},
	 all_are_awake},
	{0},
};
