/* Queueing and switching threads. search.c and idle.c take over when none is at hand. */
#include "core/scheduler.h"

#include "core/buffer.h"
#include "core/cpu_time.h"
#include "core/idle.h"
#include "core/monitor.h"
#include "core/park.h"
#include "core/pin.h"
#include "core/search.h"
#include "vdso/ticks.h"
#include "x86/xstate.h"

enum { PAGE_WALKS = 8 };

struct scheduler scheduler;
struct tuning tuning;

void thread_enqueue(struct thread *thread, bool next)
{
	struct worker *worker = this_worker();
	struct processor *processor = worker->processor;
	struct thread *running = worker_thread(worker);

	/* In a short slice, its start is as good as the time and costs nothing to read. */
	if (running && !thread_runs_long(running))
		thread->since = load_relaxed(worker->slice_start);
	else
		thread->since = worker->batch_time ?: ticks_now();
	if (unlikely(load_relaxed(thread->pins)))
		home_assign(thread);
	else if (unlikely(!processor || perturb()) ||
		 (!(next && run_queue_push_next(&processor->queue, thread)) &&
		  !run_queue_push(&processor->queue, thread)))
		global_queue_push(&scheduler.woken, thread);
}

void ask_for_help_if_needed(void)
{
	struct worker *worker = this_worker();
	struct thread *running = worker_thread(worker);

	if (unlikely(!worker->processor)) {
		if (load_relaxed(scheduler.woken.length))
			start_helper();
	} else if (thread_runs_long(running) || perturb()) {
		if (!run_queue_is_empty(&worker->processor->queue))
			start_helper();
	}
}

void thread_ready(struct thread *thread, bool next)
{
	thread_enqueue(thread, next);
	ask_for_help_if_needed();
}

/* A run of brief threads can wait for their creator's budget: a helper would mostly spin. */
void thread_start(struct thread *thread)
{
	struct processor *processor = this_processor();

	store_relaxed(thread->runs_long, load_relaxed(scheduler.newcomers_run_long));
	thread_enqueue(thread, true);
	if (processor && thread_runs_long(this_thread()) &&
	    load_relaxed(scheduler.newcomers_run_long) < LIKELY_LONG) {
		uint64_t previous = processor->last_start;

		processor->last_start = ticks_now();
		if (processor->last_start - previous < tuning.long_slice)
			return;
	}
	ask_for_help_if_needed();
}

static NOINLINE uint64_t time_on_cpu(struct worker *worker, uint64_t slice, uint64_t now)
{
	uint64_t used = min64((int64_t)slice, (int64_t)cpu_time_mark(worker, now));

	if (slice - used > tuning.long_wait && !load_relaxed(scheduler.idle_count))
		store_relaxed(scheduler.crowded_until, now + tuning.crowding);
	return used;
}

static inline void end_slice(struct worker *worker, struct thread *self, uint64_t now,
			     enum counter cause)
{
	uint64_t slice = max64((int64_t)(now - load_relaxed(worker->slice_start)), 0);
	uint8_t runs_long = load_relaxed(self->runs_long);

	if (likely(slice < tuning.long_slice + worker->helping)) {
		store_relaxed(worker->charged, load_relaxed(worker->charged) + slice);
		store_relaxed(self->runs_long, runs_long - !!runs_long);
	} else {
		if (slice >= tuning.checked_slice)
			slice = time_on_cpu(worker, slice, now);
		else
			store_relaxed(worker->charged, load_relaxed(worker->charged) + slice);
		store_relaxed(self->runs_long, min64(runs_long + LONG_SLICE_SCORE, RUNS_LONG));
	}
	if (!load_relaxed(self->cpu_ticks) &&
	    unlikely(load_relaxed(scheduler.newcomers_run_long) != load_relaxed(self->runs_long)))
		store_relaxed(scheduler.newcomers_run_long, load_relaxed(self->runs_long));
	store_relaxed(self->cpu_ticks, load_relaxed(self->cpu_ticks) + slice);
	worker->counters[cause]++;
	trace(TRACE_STOP, self, cause);
}

/* The processor is behind, or will not be back for a while: sees that nothing waits for it. */
static NOINLINE void arrange_cover(struct processor *processor, bool runs_long, uint64_t now)
{
	if (!runs_long &&
	    (now < load_relaxed(scheduler.contended_until) || machine_is_crowded(now)))
		return;
	bool queued =
		!run_queue_is_empty(&processor->queue) || load_relaxed(scheduler.woken.length);

	if (queued)
		store_relaxed(processor->asked_for_help, now);
	if (queued || (runs_long && !load_relaxed(scheduler.poller)))
		start_helper();
	if (runs_long)
		monitor_wake_by(deadline_first(processor));
}

/*
 * Under load, a thread's stack has left the cache and the TLB by the time its turn comes. A walk of
 * the page tables holds the CPU up even for a prefetch, so several are started together.
 */
static inline void prefetch_upcoming(struct processor *processor)
{
	struct run_queue *queue = &processor->queue;
	uint32_t head = load_relaxed(queue->ends.head), place = 0;
	struct thread *thread;

	if ((int32_t)(head - processor->pages_touched) >= 0) {
		for (; place < PAGE_WALKS && (thread = run_queue_peek(queue, place)); place++)
			fiber_prefetch_pages(&thread->fiber);
		processor->pages_touched = head + place;
	}
	if ((thread = run_queue_peek(queue, 0)))
		fiber_prefetch(&thread->fiber);
	if ((thread = run_queue_peek(queue, 1)))
		for (int at = 0; at < THREAD_RECORD_SIZE; at += CACHE_LINE)
			__builtin_prefetch((char *)thread + at);
}

static ALWAYS_INLINE void begin_slice(struct worker *worker, struct thread *thread, uint64_t now)
{
	uint64_t delay = max64((int64_t)(now - thread->since), 1);
	bool runs_long = thread_runs_long(thread);

	ASSERT(thread->wait != WAITING && worker->locks_held == 0);
	store_relaxed(thread->worker, worker);
	store_relaxed(thread->fiber.on_cpu, true);
	store_relaxed(worker->slice_start, now);
	thread->io_streak = worker->helping = 0;
	worker->delays[63 - __builtin_clzll(delay)]++;
	trace(TRACE_RUN, thread, 0);
	if (worker->processor && thread->reason >= WAIT_READ)
		prefetch_upcoming(worker->processor);
	if (unlikely(runs_long || delay > tuning.long_wait) && worker->processor)
		arrange_cover(worker->processor, runs_long, now);
}

/* The next thread of the run queue, if we can go straight to it. Else worker_loop() gets it. */
static ALWAYS_INLINE struct thread *begin_next(struct worker *worker, uint64_t now)
{
	struct processor *processor = worker->processor;
	struct thread *next = NULL;

	if (likely(processor && !ticks_reached(now, processor->chores_due)))
		next = run_queue_take(&processor->queue);
	/* Two workers that waited here for each other's thread would wait for ever. */
	if (unlikely(!next || load_acquire(next->fiber.on_cpu) || load_relaxed(next->pins))) {
		worker->chosen = next;
		return NULL;
	}
	fiber_prefetch_now(&next->fiber);
	processor->slices++;
	processor->arrivals += load_relaxed(next->worker) != worker;
	begin_slice(worker, next, now);
	return next;
}

static ALWAYS_INLINE void switch_now(struct thread *self, enum counter cause)
{
	struct worker *worker = this_worker();
	struct environment environment = environment_read();
	uint64_t now = ticks_now();

	ASSERT(self == worker_thread(worker) && !worker->local.in_program);
	end_slice(worker, self, now, cause);
	self->since = now;
	struct thread *next = begin_next(worker, now);

	if (likely(next))
		fiber_switch(&self->fiber, &next->fiber, environment);
	else
		fiber_suspend(&self->fiber, worker_loop, environment);
}

static NOINLINE void switch_keeping_xmm(struct thread *self, enum counter cause)
{
	struct xmm xmm;

	xmm_save(&xmm);
	switch_now(self, cause);
	xmm_restore(&xmm);
}

static NOINLINE void switch_keeping_nothing(struct thread *self, enum counter cause)
{
	switch_now(self, cause);
}

static NOINLINE void switch_keeping_everything(struct thread *self, enum counter cause)
{
	void *buffer = buffer_take();
	struct xstate *area =
		buffer ?: __builtin_alloca_with_align(xstate_size(), XSTATE_ALIGNMENT * 8);

	xstate_save(area);
	x87_empty();
	switch_keeping_nothing(self, cause);
	xstate_restore(area);
	if (buffer)
		buffer_give(buffer);
}

void switch_away(struct thread *self, enum counter cause)
{
	if (self->fiber.live == LIVE_NONE)
		switch_keeping_nothing(self, cause);
	else if (likely(self->fiber.live == LIVE_XMM))
		switch_keeping_xmm(self, cause);
	else
		switch_keeping_everything(self, cause);
}

bool thread_yield(struct thread *self, enum counter cause)
{
	struct processor *processor = this_processor();

	if (unlikely(!processor))
		return false;
	if (run_queue_is_empty(&processor->queue)) {
		/* A hog may hold the spin lock that we yield for. */
		if (load_relaxed(scheduler.hogs.length) && cause == COUNT_SWITCHES_YIELD)
			processor->hog_due = processor->chores_due = processor->hog_intervals = 0;
		else if (!ticks_reached(ticks_now(), processor->chores_due))
			return false;
	}
	thread_enqueue(self, false);
	switch_away(self, cause);
	return true;
}

void thread_preempt(struct thread *self)
{
	struct processor *processor = this_processor();

	if (!processor)
		return;
	global_queue_push(&scheduler.hogs, self);
	self->preemptions += self->preemptions < UINT8_MAX;
	processor->chores_due = 0;
	switch_away(self, COUNT_SWITCHES_PREEMPT);
}

void thread_migrate(struct thread *self)
{
	for (;;) {
		struct worker *worker = this_worker();

		if (self->pins ? worker == self->home
			       : worker->role == WORKER_POOL &&
					 (worker->processor || processor_try_acquire(worker)))
			return;
		thread_ready(self, false);
		switch_away(self, COUNT_SWITCHES_MIGRATE);
	}
}

static _Noreturn void finish_exit(void *last_rites)
{
	struct worker *worker = this_worker();
	struct thread *thread = worker_thread(worker);
	struct environment environment = environment_read();
	uint64_t now = worker->batch_time = ticks_now();

	end_slice(worker, thread, now, COUNT_SWITCHES_EXIT);
	store_relaxed(worker->local.fiber, NULL);
	store_relaxed(thread->fiber.on_cpu, false);
	((void (*)(struct thread *))last_rites)(thread);
	worker->batch_time = 0;
	if ((thread = begin_next(worker, now)))
		fiber_resume(&thread->fiber, environment);
	worker_loop();
}

void thread_exit(struct thread *self, void (*last_rites)(struct thread *))
{
	if (unlikely(self->fiber.live == LIVE_ALL))
		x87_empty();
	jump_to_stack(finish_exit, last_rites, this_worker()->local.stack_top);
}

void worker_loop(void)
{
	struct worker *worker = this_worker();
	struct thread *thread = worker->chosen;

	worker->chosen = NULL;
	if (worker->role == WORKER_HOME) {
		thread = home_wait(worker);
	} else {
		while (!thread || load_relaxed(thread->pins)) {
			if (thread)
				home_assign(thread);
			thread = search_for_thread(worker);
		}
		worker->processor->slices++;
	}
	/* Acquire: its registers are saved. Partner: the store in fiber_switch or fiber_suspend. */
	for (unsigned steps = 0; load_acquire(thread->fiber.on_cpu);)
		back_off(&steps);

	uint64_t now = ticks_now();

	if (now - worker->cpu_marked_at > tuning.mark_interval)
		cpu_time_mark(worker, now);
	begin_slice(worker, thread, now);
	if (worker->role == WORKER_HOME)
		full_fence(); /* no monitor makes up for a kick that saw on_cpu too late */
	fiber_resume(&thread->fiber, environment_read());
}
