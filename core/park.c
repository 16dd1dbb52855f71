#include "core/park.h"

#include "core/blocking.h"
#include "core/monitor.h"

/* The wall clock less the monotonic one, as last seen. It only decides when to look. */
static _Atomic int64_t wall_offset;

enum wait_state park_cancel(struct thread *self)
{
	uint8_t state = WAITING;

	if (atomic_compare_exchange_strong(&self->wait, &state, AWAKE))
		return AWAKE;
	switch_away(self, COUNT_SWITCHES_PARK); /* we are in a queue, and must come out of it */
	return state;
}

enum wait_state park_until(struct thread *self, struct deadline deadline)
{
	struct worker *worker = this_worker();

	count(COUNT_TIMERS_ARMED);
	self->timer.deadline = deadline;
	if (worker->processor) {
		timer_arm(&worker->processor->timers, &self->timer);
	} else if (worker->role == WORKER_HOME && self->pins) { /* so it will be back here */
		worker->wait_ends = deadline;
	} else {
		timer_arm(&scheduler.processors[0]->timers, &self->timer);
		monitor_wake_by(deadline_first(scheduler.processors[0]));
	}
	switch_away(self, COUNT_SWITCHES_PARK);
	timer_disarm(&self->timer);
	self->timer.deadline = NO_DEADLINE;
	return load_relaxed(self->wait);
}

void thread_interrupt(struct thread *thread, enum attention attention)
{
	atomic_fetch_or(&thread->fiber.attention, attention);
	if (thread == this_thread())
		return;
	if (attention & ATTENTION_SIGNAL && thread_claim(thread, INTERRUPTED))
		thread_ready(thread, true);
	else if (thread->fiber.on_cpu)
		worker_kick(thread->worker, thread);
}

static void expire(struct timer *timer)
{
	struct thread *thread = container_of(timer, struct thread, timer);

	count(COUNT_TIMERS_FIRED);
	if (thread_claim(thread, TIMED_OUT))
		thread_enqueue(thread, false);
}

static int64_t read_wall_clock(void)
{
	int64_t wall = time_now(TIMER_REALTIME);
	int64_t offset = wall - time_now(TIMER_MONOTONIC);

	/* Rarely written, so that the line stays shared. */
	if ((uint64_t)(offset - load_relaxed(wall_offset) + 5 * MICROSECOND) > 10 * MICROSECOND)
		store_relaxed(wall_offset, offset);
	return wall;
}

int64_t deadline_first(struct processor *processor)
{
	int64_t first = load_relaxed(processor->timers.earliest[TIMER_MONOTONIC]);
	int64_t wall = load_relaxed(processor->timers.earliest[TIMER_REALTIME]);

	if (wall == NEVER)
		return first;
	if (!load_relaxed(wall_offset))
		read_wall_clock();
	return min64(first, max64(min64(wall, NEVER / 2) - load_relaxed(wall_offset), 0));
}

void deadlines_expire(struct processor *processor)
{
	struct timers *timers = &processor->timers;

	if (load_relaxed(timers->earliest[TIMER_MONOTONIC]) != NEVER)
		timers_expire(timers, TIMER_MONOTONIC, time_now(TIMER_MONOTONIC), expire);
	if (load_relaxed(timers->earliest[TIMER_REALTIME]) != NEVER)
		timers_expire(timers, TIMER_REALTIME, read_wall_clock(), expire);
}
