#include "core/monitor.h"

#include "core/blocking.h"
#include "core/buffer.h"
#include "core/cpu_limit.h"
#include "core/cpu_time.h"
#include "core/idle.h"
#include "core/park.h"
#include "core/poller.h"
#include "core/search.h"
#include "core/stack_pool.h"
#include "vdso/ticks.h"

#define TICK MILLISECOND
#define QUICK_TICK (30 * MICROSECOND) /* to see whether a call that we found goes on */
#define STALL (100 * MICROSECOND)     /* a slice that will not end soon */
#define TURN (2 * MILLISECOND)	      /* how long a thread may keep woken ones waiting */
#define HOG_TURN (4 * MILLISECOND)    /* and hogs, which may be spinning for each other */
#define LONG_CALL (10 * MILLISECOND)  /* is handed off even if nobody waits */
#define CALM (200 * MILLISECOND)      /* with nobody held up, after which... */
#define CALM_TICK (5 * MILLISECOND)   /* ...we look less often: each look costs 20 us */
#define HOUSEKEEPING_INTERVAL SECOND
#define SLOW_TICK (20 * MILLISECOND) /* for events that nothing announces */

enum { RELEASES_PER_TICK = 128 };

static struct {
	_Alignas(CACHE_LINE) _Atomic bool asleep; /* set under the scheduler's lock */
	_Atomic int64_t wakes_at;
	_Atomic(struct worker *) worker;

	_Alignas(CACHE_LINE) struct monitor_hooks hooks;
	_Atomic bool stopping, expects_deaths, resizing, signal_reported, kicks_refused;
	_Atomic int64_t limit_refreshed_at;
	uint64_t seen_activations;
	int64_t housekeeping_due, calm_from;
	bool caches_hold_memory, trimming;

	struct lock call_lock;
	long (*_Atomic call)(void *);
	void *call_argument;
	long call_result;
} monitor;

void monitor_notice_activity(void)
{
	if (unlikely(load_relaxed(monitor.asleep)) && atomic_exchange(&monitor.asleep, false))
		worker_ring(monitor.worker);
}

void monitor_wake_by(int64_t time)
{
	if (time < load_relaxed(monitor.wakes_at) && time < load_relaxed(scheduler.watched_until)) {
		store_relaxed(monitor.wakes_at, time);
		worker_ring(monitor.worker);
	}
}

long monitor_call(long (*run)(void *), void *argument)
{
	ASSERT(this_worker()->locks_held == 0); /* the monitor may need any of them first */
	lock_take(&monitor.call_lock, RANK_MONITOR_CALL);
	monitor.call_argument = argument;
	monitor.call = run;
	worker_ring(monitor.worker);
	for (unsigned steps = 0; monitor.call;)
		back_off(&steps);
	long result = monitor.call_result;

	lock_release(&monitor.call_lock, RANK_MONITOR_CALL);
	return result;
}

void monitor_report_signal(void)
{
	monitor.signal_reported = true;
	worker_ring(monitor.worker);
}

void monitor_report_refused_kick(void)
{
	monitor.kicks_refused = true;
	if (this_worker() != monitor.worker)
		worker_ring(monitor.worker);
}

static void repeat_refused_kicks(void)
{
	if (!monitor.kicks_refused || !atomic_exchange(&monitor.kicks_refused, false))
		return;
	for_each_worker (worker) {
		if (!atomic_exchange(&worker->kick_refused, false))
			continue;
		if (worker->errand_due)
			worker_summon(worker);
		else
			worker_kick(worker, worker_thread(worker));
	}
}

bool monitor_is_asleep(void)
{
	return monitor.asleep;
}

int monitor_tid(void)
{
	return monitor.worker->tid;
}

void monitor_expect_deaths(void)
{
	monitor.expects_deaths = true;
	worker_ring(monitor.worker);
}

void monitor_refresh_limit(void)
{
	monitor.limit_refreshed_at = time_now(TIMER_MONOTONIC);
	if (!monitor.hooks.follow_cpu_limit)
		return;
	uint32_t limit = cpu_limit(monitor.worker->tid);

	if (limit != scheduler.limit && !atomic_exchange(&monitor.resizing, true)) {
		processors_set_limit(limit);
		monitor.resizing = false;
	}
}

/* One tick's findings. */
struct round {
	int64_t now, next_look;
	uint32_t unserved; /* woken threads in the global queue that no processor is coming for */
	bool hogs_wait, help_needed;
	bool kicks_lag; /* a kicked worker is waiting for a CPU: kick all, as some have one */
};

static void watch_call(struct processor *processor, struct worker *worker, uint32_t state,
		       struct round *round)
{
	bool waited_for = !run_queue_is_empty(&processor->queue) || round->unserved ||
			  round->hogs_wait || !scheduler.poller;
	uint64_t now = ticks_now();

	if (state != processor->seen_call) {
		processor->seen_call = state;
		processor->seen_call_at = now;
		/* Calls that are merely frequent do not deserve a second look each. */
		if (waited_for && ticks_reached(now, worker->slice_start + tuning.long_slice) &&
		    !processor->false_alarm)
			round->next_look = min64(round->next_look, round->now + QUICK_TICK);
		processor->false_alarm = !processor->false_alarm;
	} else if (ticks_to_ns(now - processor->seen_call_at) >=
		   (waited_for ? QUICK_TICK : LONG_CALL)) {
		processor->false_alarm = false;
		if (worker_hand_off(worker, processor, state))
			round->next_look = min64(round->next_look, round->now + STALL);
	}
}

/* Returns how much longer the thread may run: NEVER if nobody waits for its processor. */
static int64_t time_left(struct processor *processor, struct thread *thread, int64_t ran,
			 const struct round *round)
{
	if (processor->index >= scheduler.limit)
		return 0;
	if (run_queue_is_empty(&processor->queue) && !round->unserved)
		return round->hogs_wait ? HOG_TURN - ran : NEVER;
	if (!thread->preemptions)
		return TURN - ran;
	int64_t protected_for = (int64_t)(processor->protected_until - ticks_now());

	return protected_for > 0 ? (int64_t)ticks_to_ns(protected_for) : 0;
}

/* For a long slice. One that the kernel has descheduled is nothing that we could cure. */
static bool holds_others_up(struct processor *processor, struct worker *worker,
			    const struct round *round)
{
	return (!run_queue_is_empty(&processor->queue) || round->unserved ||
		(poller_in_use && !scheduler.poller)) &&
	       (worker->call_state & CALL_ACTIVE ||
		ticks_to_ns(cpu_time_in_slice(worker)) >= TICK / 2);
}

static void watch_processor(struct processor *processor, struct worker *worker, struct round *round)
{
	struct thread *thread = worker_thread(worker);
	int64_t ran = (int64_t)ticks_to_ns(max64((int64_t)(ticks_now() - worker->slice_start), 0));
	uint32_t state = worker->call_state;

	if (!thread)
		return;
	if (ran >= STALL)
		store_relaxed(thread->runs_long, RUNS_LONG);
	if (ran >= TICK / 2 && monitor.calm_from < round->now + CALM / 2 &&
	    holds_others_up(processor, worker, round))
		monitor.calm_from = round->now + CALM;
	if (thread_runs_long(thread)) {
		round->help_needed |= !run_queue_is_empty(&processor->queue) || !scheduler.poller;
		if (deadline_first(processor) < scheduler.watched_until)
			round->next_look = min64(round->next_look, deadline_first(processor));
	}
	if ((state & (CALL_ACTIVE | CALL_HANDED_OFF)) == CALL_ACTIVE)
		watch_call(processor, worker, state, round);

	/* An idle processor is better than a preemption, if a worker can be had for it. */
	bool others_will_serve = scheduler.idle_count && !scheduler.starved;
	int64_t left = time_left(processor, thread, ran, round);

	if (left <= 0 && !thread->preemptions) /* it may only have been descheduled */
		left = time_left(processor, thread, (int64_t)ticks_to_ns(cpu_time_in_slice(worker)),
				 round);
	if ((left <= 0 && !others_will_serve) || perturb()) {
		round->kicks_lag |=
			thread->fiber.attention & ATTENTION_PREEMPT && !(state & CALL_ACTIVE);
		round->unserved -= round->unserved && !(state & CALL_ACTIVE) && !round->kicks_lag;
		thread_interrupt(thread, ATTENTION_PREEMPT);
	} else if (ran >= STALL && thread->fiber.attention && worker->local.in_program) {
		worker_kick(worker, thread); /* it came on the CPU as someone was looking */
	} else if (left < CALM_TICK && thread->preemptions && !others_will_serve) {
		round->next_look = min64(round->next_look, round->now + left);
	}
}

static bool poll_is_overdue(void)
{
	int64_t unpolled =
		(int64_t)ticks_to_ns(max64((int64_t)(ticks_now() - poller_last_look), 0));

	for_each_processor (processor)
		if (processor->worker && processor_has_backlog(processor))
			return !scheduler.poller && unpolled > SLOW_TICK;
	return !scheduler.poller && unpolled > TICK / 2;
}

/* Returns whether any processor is busy. */
static bool watch_processors(struct round *round)
{
	bool busy = false;

	for_each_processor (processor)
		if (deadline_first(processor) <= round->now ||
		    processor->timers.root[TIMER_REALTIME])
			deadlines_expire(processor);
	if (poll_is_overdue())
		poller_check();
	round->unserved = scheduler.woken.length;
	round->hogs_wait = scheduler.hogs.length;
	round->help_needed = round->unserved || round->hogs_wait;
	for_each_processor (processor) {
		struct worker *worker = processor->worker;

		busy |= worker != NULL;
		if (worker)
			watch_processor(processor, worker, round);
		else if (deadline_first(processor) < scheduler.watched_until)
			round->next_look = min64(round->next_look, deadline_first(processor));
	}
	if (round->help_needed || (!busy && !scheduler.poller))
		start_helper();
	return busy;
}

static bool age(struct depot *depot, release_fn *release)
{
	(void)release;
	return depot_age(depot);
}

static bool trim(struct depot *depot, release_fn *release)
{
	return depot_trim(depot, RELEASES_PER_TICK, release);
}

static bool visit_depots(depot_visit_fn *visit)
{
	bool stacks = stack_pool_visit_depots(visit);
	bool buffers = buffers_visit_depot(visit);

	return threads_visit_depot(visit) || stacks || buffers;
}

static void keep_house(int64_t now, bool active)
{
	monitor.caches_hold_memory |= active;
	repeat_refused_kicks();
	if (poller_is_blind() ||
	    (monitor.signal_reported && atomic_exchange(&monitor.signal_reported, false)))
		monitor.hooks.on_signal();
	if (monitor.expects_deaths || now >= monitor.housekeeping_due)
		monitor.hooks.reap();
	if (now < monitor.housekeeping_due)
		return;
	monitor.trimming = visit_depots(trim);
	if (monitor.trimming)
		return;
	monitor.housekeeping_due = now + HOUSEKEEPING_INTERVAL;
	stack_pool_empty_magazines();
	monitor.caches_hold_memory = visit_depots(age) || active;
	ticks_calibrate();
	if (active)
		worker_ring(leader); /* out of worker_sleep_or_poll(), which every kick disturbs */
	/* Opening files here would take descriptor numbers that the program expects. */
	if (active && monitor.hooks.follow_cpu_limit &&
	    now - monitor.limit_refreshed_at > HOUSEKEEPING_INTERVAL * 3 / 2)
		worker_start(WORKER_SERVICE, monitor_refresh_limit, 0);
}

static bool fall_asleep(void)
{
	lock_take(&scheduler.lock, RANK_SCHEDULER);
	bool quiet = scheduler.activations == monitor.seen_activations && scheduler.poller &&
		     scheduler.idle_count == scheduler.limit && !scheduler.woken.length &&
		     !scheduler.hogs.length;

	monitor.seen_activations = scheduler.activations;
	monitor.asleep = quiet;
	lock_release(&scheduler.lock, RANK_SCHEDULER);
	return quiet;
}

/* Idle workers sleep by the monotonic clock. We cover a step of the wall clock for them. */
static struct deadline idle_deadline(int64_t now)
{
	int64_t wall = NEVER;

	if (monitor.expects_deaths || monitor.kicks_refused || poller_is_blind())
		return (struct deadline){now + SLOW_TICK, TIMER_MONOTONIC};
	if (monitor.caches_hold_memory)
		return (struct deadline){monitor.housekeeping_due, TIMER_MONOTONIC};
	for_each_processor (processor)
		wall = min64(wall, processor->timers.earliest[TIMER_REALTIME]);
	return (struct deadline){wall > NEVER / 2 ? NEVER : wall + TICK, TIMER_REALTIME};
}

static void monitor_main(void)
{
	monitor.worker = this_worker();
	while (!monitor.stopping) {
		struct round round = {.now = time_now(TIMER_MONOTONIC)};

		/* Whoever wants us sooner than we decide below must ring. */
		monitor.wakes_at = round.next_look = round.now + CALM_TICK;
		if (monitor.call) {
			monitor.call_result = monitor.call(monitor.call_argument);
			monitor.call = NULL;
		}
		bool busy = watch_processors(&round);

		keep_house(round.now, busy || scheduler.activations != monitor.seen_activations);
		struct deadline until = {round.next_look, TIMER_MONOTONIC};
		bool routine = !monitor.trimming && round.next_look == round.now + CALM_TICK;

		if (!busy && routine && fall_asleep())
			until = idle_deadline(round.now);
		else if (monitor.trimming)
			until.ns = min64(until.ns, round.now + TICK / 4);
		else if (round.now < monitor.calm_from || scheduler.starved)
			until.ns = min64(until.ns, round.now + TICK);
		monitor.wakes_at = until.clock == TIMER_MONOTONIC ? until.ns : NEVER;
		worker_sleep(until);
		monitor.asleep = false;
	}
}

bool monitor_start(struct monitor_hooks hooks)
{
	memset(&monitor, 0, sizeof monitor);
	monitor.hooks = hooks;
	monitor.limit_refreshed_at = time_now(TIMER_MONOTONIC);
	monitor.housekeeping_due = monitor.limit_refreshed_at + HOUSEKEEPING_INTERVAL;
	monitor.calm_from = monitor.limit_refreshed_at + CALM;
	monitor.worker = worker_start(WORKER_MONITOR, monitor_main, 0);
	return monitor.worker;
}

void monitor_stop(void)
{
	monitor.stopping = true;
	worker_ring(monitor.worker);
}
