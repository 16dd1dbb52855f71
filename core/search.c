#include "core/search.h"

#include "core/idle.h"
#include "core/park.h"
#include "core/poller.h"
#include "vdso/ticks.h"

enum {
	REFILL_BATCH = RUN_QUEUE_SLOTS / 2,
	BACKLOG_TOO_LONG_TO_POLL = RUN_QUEUE_SLOTS / 4,
	THREADS_PER_HOG_INTERVAL = 16, /* the more are queued, the smaller a hog's share */
	SLICES_PER_ARRIVAL = 8,
	PAUSES_BETWEEN_LOOKS = 32,
};

void global_queue_push(struct thread_queue *queue, struct thread *thread)
{
	thread->next = NULL;
	lock_take(&scheduler.lock, RANK_SCHEDULER);
	*(queue->first ? &queue->last->next : &queue->first) = thread;
	queue->last = thread;
	store_relaxed(queue->length, load_relaxed(queue->length) + 1);
	lock_release(&scheduler.lock, RANK_SCHEDULER);
}

void run_queue_give_away(struct processor *processor)
{
	for (struct thread *thread; (thread = run_queue_take(&processor->queue));)
		global_queue_push(&scheduler.woken, thread);
}

static struct thread *pop_locked(struct thread_queue *queue)
{
	struct thread *thread = queue->first;

	if (thread) {
		queue->first = thread->next;
		store_relaxed(queue->length, load_relaxed(queue->length) - 1);
	}
	return thread;
}

static void refill_from_global(struct processor *processor)
{
	uint32_t waiting = load_relaxed(scheduler.woken.length);

	if (!waiting)
		return;
	int64_t room = RUN_QUEUE_SLOTS - run_queue_ring_length(&processor->queue);
	int64_t share = min64(min64(waiting / scheduler.limit + 1, REFILL_BATCH), room);
	/* Then they come from a blocking call or a timer, perhaps holding a lock. */
	bool few = waiting <= RUN_NEXT_SLOTS;
	struct thread *thread;

	lock_take(&scheduler.lock, RANK_SCHEDULER);
	while (share-- && (thread = pop_locked(&scheduler.woken)))
		if (!few || !run_queue_push_next(&processor->queue, thread))
			run_queue_push(&processor->queue, thread);
	lock_release(&scheduler.lock, RANK_SCHEDULER);
}

static struct thread *take_hog(struct processor *processor, uint64_t now, bool ahead_of_others)
{
	uint32_t queued = run_queue_ring_length(&processor->queue);
	uint64_t turn = ahead_of_others ? tuning.hog_interval / 2 : 0;

	if (!load_relaxed(scheduler.hogs.length))
		return NULL;
	lock_take(&scheduler.lock, RANK_SCHEDULER);
	struct thread *thread = pop_locked(&scheduler.hogs);

	lock_release(&scheduler.lock, RANK_SCHEDULER);
	store_relaxed(processor->protected_until, now + turn);
	processor->hog_intervals = 1 + queued / THREADS_PER_HOG_INTERVAL;
	return thread;
}

/* Woken threads first have the processor for some intervals, from the chores after a hog's turn. */
static bool hog_is_due(struct processor *processor, uint64_t now)
{
	if (processor->hog_intervals)
		processor->hog_due = now + processor->hog_intervals * tuning.hog_interval;
	processor->hog_intervals = 0;
	return now >= processor->hog_due;
}

bool processor_has_backlog(struct processor *processor)
{
	return load_relaxed(scheduler.woken.length) ||
	       run_queue_ring_length(&processor->queue) > BACKLOG_TOO_LONG_TO_POLL;
}

/*
 * Under overload, new requests are best left in the kernel's queue: in ours, they would be ahead of
 * every lock holder that is woken. So there is then one poll for each lap of the queue.
 */
static void poll_if_due(struct processor *processor, uint64_t now)
{
	uint32_t head = load_relaxed(processor->queue.ends.head);

	if (load_relaxed(scheduler.poller) ||
	    !ticks_reached(now, load_relaxed(poller_last_look) + tuning.poll_interval) ||
	    (processor_has_backlog(processor) && (int32_t)(head - processor->lap_ends) < 0))
		return;
	poller_check();
	processor->lap_ends = head + run_queue_ring_length(&processor->queue) +
			      load_relaxed(scheduler.woken.length);
}

/* How long a worker must have had no time to spare before it asks for help. */
static uint64_t saturation(uint64_t now)
{
	return machine_is_crowded(now) ? tuning.crowded_saturation : tuning.saturation;
}

/*
 * Threads that wait behind a worker with no time to spare are better off elsewhere, unless their
 * slices are so short that sharing their data between cores costs more than running them. If such
 * threads keep arriving from another processor, they contend for something and belong together.
 */
static void review_load(struct worker *self, struct processor *processor, uint64_t now)
{
	uint64_t elapsed = now - (processor->chores_due - tuning.chore_interval);

	if (elapsed < processor->slices * tuning.worthwhile_slice) {
		processor->busy_since = now;
		self->stands_down = processor->arrivals > processor->slices / SLICES_PER_ARRIVAL &&
				    scheduler.idle_count + 1 < scheduler.limit;
	}
	if (now - processor->busy_since > saturation(now)) {
		store_relaxed(processor->asked_for_help, now);
		if (run_queue_length(&processor->queue) > 1)
			start_helper();
	}
	processor->slices = processor->arrivals = 0;
}

/* What keeps threads that hand the processor to each other from starving everybody else. */
static struct thread *do_chores(struct processor *processor, uint64_t now)
{
	struct run_queue *queue = &processor->queue;
	struct thread *thread;

	review_load(this_worker(), processor, now);
	processor->chores_due = now + tuning.chore_interval;
	deadlines_expire(processor);
	refill_from_global(processor);
	poll_if_due(processor, now);
	if (load_relaxed(queue->ends.head) != processor->head_at_chores ||
	    !run_queue_ring_length(queue))
		processor->ring_moved_at = now;
	if (now - processor->ring_moved_at > tuning.inherited_slice)
		while ((thread = run_queue_take_next(queue)))
			if (!run_queue_push(queue, thread))
				global_queue_push(&scheduler.woken, thread);
	processor->head_at_chores = load_relaxed(queue->ends.head);
	if (run_queue_is_empty(queue) || !hog_is_due(processor, now))
		return NULL;
	return take_hog(processor, now, true);
}

/* A waker is often about to wait, and its processor is the best place for the thread it woke. */
static struct thread *steal_next(struct processor *victim, uint64_t now)
{
	struct worker *worker = load_relaxed(victim->worker);

	if (!worker || !ticks_reached(now, load_relaxed(worker->slice_start) + tuning.grace))
		return NULL;
	return run_queue_take_next(&victim->queue);
}

/* One look at the other processors. *busy says whether one may soon have threads to spare. */
static struct thread *steal_once(struct processor *own, uint64_t now, bool *busy)
{
	uint32_t processors = scheduler.created;

	*busy = false;
	for (uint32_t i = 1; i < processors; i++) {
		struct processor *victim = scheduler.processors[(own->index + i) % processors];

		if (!load_relaxed(victim->worker))
			continue;
		bool stalled = processor_is_stalled(victim) || perturb();

		if (!stalled &&
		    ticks_reached(now, load_relaxed(victim->asked_for_help) + tuning.help_window))
			continue;
		*busy = true;
		uint32_t stolen = run_queue_steal(&own->queue, &victim->queue);
		struct thread *thread = stolen	  ? run_queue_take(&own->queue)
					: stalled ? steal_next(victim, now)
						  : NULL;

		if (thread) {
			count(COUNT_STEALS);
			/* The work may shift to us, and its first processor should then help in
			 * turn. */
			if (!stalled) {
				own->busy_since = now - saturation(now);
				store_relaxed(own->asked_for_help, now);
			}
			trace(TRACE_STEAL, NULL, stolen ?: 1);
			*busy = stalled && !run_queue_is_empty(&victim->queue);
			return thread;
		}
	}
	return NULL;
}

/* A worker that has just been of help stays for a moment, which saves waking it again. */
static struct thread *steal(struct worker *self, bool *more)
{
	uint64_t started = ticks_now();

	for (uint64_t now = started;; now = ticks_now()) {
		struct thread *thread = steal_once(self->processor, now, more);

		if (thread || !*more || !self->stole || now - started > tuning.spin ||
		    global_work_waits() || !begin_searching(self))
			return thread;
		for (int i = 0; i < PAUSES_BETWEEN_LOOKS; i++)
			cpu_pause();
	}
}

static struct thread *search_with_processor(struct worker *self)
{
	struct processor *processor = self->processor;
	uint64_t now = ticks_now();
	struct thread *thread = NULL;
	bool more = false;

	if (now >= processor->chores_due)
		thread = do_chores(processor, now);
	if (self->stands_down && !thread && !self->searching) {
		store_relaxed(scheduler.contended_until, now + tuning.contention);
		run_queue_give_away(processor);
		return NULL;
	}
	self->stands_down = false;
	if (!thread && !(thread = run_queue_take(&processor->queue))) {
		refill_from_global(processor);
		thread = run_queue_take(&processor->queue);
	}
	if (!thread && load_relaxed(scheduler.idle_count) + 1 < scheduler.created) {
		thread = steal(self, &more);
		self->stole =
			thread && (load_relaxed(thread->cpu_ticks) || thread_runs_long(thread));
	}
	if (!thread)
		thread = take_hog(processor, now, false);
	if (!self->searching && !(thread && more))
		return thread;

	/* Nobody called for a helper while we were searching, so look once more on their behalf. */
	end_searching(self);
	if (!thread)
		thread = steal_once(processor, ticks_now(), &more);
	if (thread && (more || scheduler.woken.length || scheduler.hogs.length))
		start_helper();
	return thread;
}

struct thread *search_for_thread(struct worker *self)
{
	for (;;) {
		if (self->processor && self->processor->index >= scheduler.limit) {
			struct processor *retired = self->processor;

			self->processor = NULL;
			end_searching(self);
			processor_abandon(retired);
		}
		struct thread *thread = self->processor ? search_with_processor(self) : NULL;

		if (thread)
			return thread;
		idle_wait(self);
	}
}
