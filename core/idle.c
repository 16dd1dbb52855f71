#include "core/idle.h"

#include "core/monitor.h"
#include "core/park.h"
#include "core/poller.h"
#include "core/search.h"
#include "vdso/ticks.h"

#define SURPLUS_WORKER_LIFETIME SECOND

static void push_idle(struct processor *processor)
{
	store_relaxed(processor->worker, NULL);
	if (processor->index >= scheduler.limit)
		return;
	processor->next_idle = scheduler.idle;
	scheduler.idle = processor;
	store_relaxed(scheduler.idle_count, load_relaxed(scheduler.idle_count) + 1);
}

/* monitor_notice_activity() must follow, once the lock is released. */
static bool give_idle_to(struct worker *worker)
{
	struct processor *processor = scheduler.idle;

	if (!processor)
		return false;
	scheduler.idle = processor->next_idle;
	store_relaxed(scheduler.idle_count, load_relaxed(scheduler.idle_count) - 1);
	store_relaxed(scheduler.activations, load_relaxed(scheduler.activations) + 1);
	store_relaxed(processor->worker, worker);
	worker->processor = processor;
	return true;
}

void processors_set_limit(uint32_t limit)
{
	while (scheduler.created < limit) {
		struct processor *processor = pages_map(sizeof *processor);

		if (!processor)
			break;
		processor->index = scheduler.created;
		timers_init(&processor->timers);
		scheduler.processors[scheduler.created] = processor;
		scheduler.created++;
	}
	lock_take(&scheduler.lock, RANK_SCHEDULER);
	scheduler.limit = min64(limit, scheduler.created);
	scheduler.idle = NULL;
	scheduler.idle_count = 0;
	for (uint32_t i = scheduler.limit; i--;)
		if (!scheduler.processors[i]->worker)
			push_idle(scheduler.processors[i]);
	lock_release(&scheduler.lock, RANK_SCHEDULER);
}

bool processors_init(uint32_t limit)
{
	for_each_processor (inherited)
		pages_unmap(inherited, sizeof *inherited);
	memset(&scheduler, 0, offsetof(struct scheduler, processors));
	scheduler.watched_until = NEVER;
	scheduler.newcomers_run_long = LIKELY_LONG;
	tuning = (struct tuning){
		.long_slice = ns_to_ticks(50 * MICROSECOND),
		.long_wait = ns_to_ticks(500 * MICROSECOND),
		.help_window = ns_to_ticks(250 * MICROSECOND),
		.chore_interval = ns_to_ticks(50 * MICROSECOND),
		.poll_interval = ns_to_ticks(100 * MICROSECOND),
		.hog_interval = ns_to_ticks(2 * MILLISECOND),
		.inherited_slice = ns_to_ticks(400 * MICROSECOND),
		.contention = ns_to_ticks(10 * MILLISECOND),
		.grace = ns_to_ticks(5 * MICROSECOND),
		.saturation = ns_to_ticks(MILLISECOND),
		.crowded_saturation = ns_to_ticks(10 * MILLISECOND),
		.crowding = ns_to_ticks(100 * MILLISECOND),
		.worthwhile_slice = ns_to_ticks(MICROSECOND),
		.spin = ns_to_ticks(30 * MICROSECOND),
		.checked_slice = ns_to_ticks(100 * MICROSECOND),
		.mark_interval = ns_to_ticks(MILLISECOND),
	};
	processors_set_limit(limit);
	return scheduler.limit;
}

bool processor_try_acquire(struct worker *self)
{
	lock_take(&scheduler.lock, RANK_SCHEDULER);
	bool acquired = give_idle_to(self);

	lock_release(&scheduler.lock, RANK_SCHEDULER);
	if (acquired)
		monitor_notice_activity();
	return acquired;
}

void processor_abandon(struct processor *processor)
{
	run_queue_give_away(processor);
	lock_take(&scheduler.lock, RANK_SCHEDULER);
	push_idle(processor);
	bool needed = global_work_waits() || !scheduler.poller ||
		      deadline_first(processor) < scheduler.watched_until;

	lock_release(&scheduler.lock, RANK_SCHEDULER);
	if (needed)
		start_helper();
}

bool begin_searching(struct worker *self)
{
	uint32_t nobody = 0;

	if (!self->searching)
		self->searching = atomic_compare_exchange_strong(&scheduler.searching, &nobody, 1);
	return self->searching;
}

void end_searching(struct worker *self)
{
	if (self->searching)
		scheduler.searching--;
	self->searching = false;
}

static void pool_worker_main(void)
{
	struct worker *self = this_worker();

	self->searching = true; /* start_helper() counted us */
	if (!processor_try_acquire(self))
		end_searching(self);
	worker_loop();
}

static void start_pool_worker(void)
{
	/* A kernel thread passes its privileges on, so only one like the pool's may add to it. */
	bool may = !this_worker()->changed;

	scheduler.pool_size++;
	if (may && worker_start(WORKER_POOL, pool_worker_main, 0)) {
		store_relaxed(scheduler.starved, false);
		return;
	}
	scheduler.pool_size--;
	scheduler.searching--;
	if (may)
		scheduler.starved = true;
	if (this_worker()->role != WORKER_MONITOR)
		monitor_wake_by(0);
}

void start_helper(void)
{
	struct worker *self = this_worker();

	if (!load_relaxed(scheduler.idle_count))
		return;
	/* Our queue is visible before we rely on a searcher. Partner: end_searching(). */
	full_fence();
	if (scheduler.searching)
		return;
	lock_take(&scheduler.lock, RANK_SCHEDULER);
	struct worker *poller = scheduler.poller;
	struct worker *helper = scheduler.spare_workers ? container_of(scheduler.spare_workers,
								       struct worker, spare_link)
				: poller && !poller->processor && !self->confined ? poller
										  : NULL;
	bool wanted = scheduler.idle && !scheduler.searching && !scheduler.stopped &&
		      (helper || !scheduler.starved || self->role == WORKER_MONITOR);

	if (wanted)
		scheduler.searching++;
	if (wanted && helper) {
		if (helper->spare)
			list_remove(&scheduler.spare_workers, &helper->spare_link);
		helper->spare = false;
		helper->searching = give_idle_to(helper);
	}
	lock_release(&scheduler.lock, RANK_SCHEDULER);
	monitor_notice_activity();
	if (!wanted)
		return;
	count(COUNT_WORKER_WAKEUPS);
	uint64_t started = ticks_now();

	if (!helper)
		start_pool_worker();
	else if (helper == poller)
		poller_wake();
	else
		worker_ring(helper);
	/* Were this counted, it would make the slice long, and so call for the next helper. */
	self->helping += ticks_now() - started;
}

/* What an idle worker has taken on. */
struct duty {
	bool polls, watches;
	int64_t until;
};

/* Returns false, with a processor in hand, if there is work after all. */
static bool go_idle(struct worker *self, struct duty *duty)
{
	int64_t first = NEVER;
	bool attended = false, neglected = false;

	lock_take(&scheduler.lock, RANK_SCHEDULER);
	if (self->processor)
		push_idle(self->processor);
	self->processor = NULL;
	/* A worker that is switching briskly polls for itself, and fires its own timers. */
	for_each_processor (processor) {
		bool stalled = processor_is_stalled(processor);

		neglected |= stalled;
		attended |= processor->worker && !stalled;
		if (stalled || !processor->worker)
			first = min64(first, deadline_first(processor));
	}
	bool left_to_another = self->stands_down && attended;

	self->stands_down = false;
	if (global_work_waits() && !left_to_another && give_idle_to(self)) {
		lock_release(&scheduler.lock, RANK_SCHEDULER);
		monitor_notice_activity();
		return false;
	}
	duty->polls = !scheduler.poller && scheduler.idle && !scheduler.stopped &&
		      (neglected || !attended);
	duty->watches = first < scheduler.watched_until && scheduler.idle;
	duty->until = scheduler.stopped ? 0 : duty->watches ? first : NEVER;
	if (duty->polls) {
		store_relaxed(scheduler.poller, self);
	} else {
		list_append(&scheduler.spare_workers, &self->spare_link);
		scheduler.spare_workers = &self->spare_link;
		self->spare = true;
	}
	if (duty->watches) {
		store_relaxed(scheduler.watcher, self);
		store_relaxed(scheduler.watched_until, first);
	}
	lock_release(&scheduler.lock, RANK_SCHEDULER);
	return true;
}

/* Returns whether the worker should exit. */
static bool end_idle(struct worker *self, bool found_work, bool bored)
{
	lock_take(&scheduler.lock, RANK_SCHEDULER);
	if (scheduler.poller == self)
		store_relaxed(scheduler.poller, NULL);
	if (self->spare)
		list_remove(&scheduler.spare_workers, &self->spare_link);
	self->spare = false;
	if (scheduler.watcher == self) {
		store_relaxed(scheduler.watcher, NULL);
		store_relaxed(scheduler.watched_until, NEVER);
	}
	if (!self->processor && found_work)
		give_idle_to(self);
	bool surplus = bored && scheduler.pool_size > scheduler.limit &&
		       (scheduler.poller || scheduler.spare_workers);
	bool exits = !self->processor && (surplus || scheduler.stopped);

	if (exits)
		scheduler.pool_size--;
	lock_release(&scheduler.lock, RANK_SCHEDULER);
	if (self->processor)
		monitor_notice_activity();
	return exits;
}

void idle_wait(struct worker *self)
{
	struct poll_batch batch;
	struct duty duty;
	uint64_t since = ticks_now();

	self->stole = false;
	while (go_idle(self, &duty)) {
		bool timed_out;

		batch.count = 0;
		if (duty.polls) {
			timed_out = poller_wait(&batch, duty.until);
		} else {
			if (duty.until == NEVER && scheduler.pool_size > scheduler.limit)
				duty.until = time_now(TIMER_MONOTONIC) + SURPLUS_WORKER_LIFETIME;
			timed_out = !worker_sleep((struct deadline){duty.until, TIMER_MONOTONIC});
		}
		bool deadline_passed = timed_out && duty.watches;

		if (end_idle(self, batch.count || deadline_passed, timed_out && !duty.watches))
			worker_exit();
		poller_dispatch(&batch);
		if (deadline_passed)
			for_each_processor (processor)
				deadlines_expire(processor);
		if (self->processor)
			break;
	}
	uint64_t now = ticks_now();

	if (now - since > tuning.grace)
		self->processor->busy_since = now;
}

void pool_stop(void)
{
	scheduler.stopped = true;
	for (unsigned steps = 0; scheduler.pool_size; back_off(&steps)) {
		if (scheduler.poller)
			poller_wake();
		for_each_worker (worker)
			if (worker->role == WORKER_POOL)
				worker_ring(worker);
	}
	monitor_stop();
	for_each_worker (worker)
		for (unsigned steps = 0;
		     worker->tid && worker->role != WORKER_HOME && worker->role != WORKER_SERVICE;)
			back_off(&steps);
}
