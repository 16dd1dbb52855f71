#include "core/pin.h"

#include "core/monitor.h"
#include "core/park.h"

enum { CALLS_BEFORE_LEAVING = 16 };

void (*leader_keeps_watch)(void);
void (*leader_follows_pins)(void);

struct worker *home_start_as_copy(unsigned long unshared)
{
	return worker_start(WORKER_HOME, worker_loop, unshared);
}

static long start_on_monitor(void *unused)
{
	(void)unused;
	return (long)home_start_as_copy(0);
}

struct worker *home_start(void)
{
	if (!this_worker()->changed || scheduler.stopped)
		return home_start_as_copy(0);
	return (struct worker *)monitor_call(start_on_monitor, NULL);
}

void home_dismiss(struct worker *home)
{
	home->resident = NULL;
	home->dismissed = home != leader; /* the process needs its first thread */
	worker_ring(home);
}

void home_offer(struct thread *thread, struct worker *home)
{
	struct worker *none = NULL;

	home->resident = thread;
	if (!atomic_compare_exchange_strong(&thread->home, &none, home))
		home_dismiss(home);
}

struct worker *home_of_self(void)
{
	struct thread *self = this_thread();
	struct worker *home;

	if (!self->home && (home = home_start()))
		home_offer(self, home);
	return self->home;
}

void thread_pin(struct thread *thread, enum pin_cause cause)
{
	if (PIN_BIT(cause) & INHERITED_PINS)
		thread->home->changed = true;
	if (!(atomic_fetch_or(&thread->pins, PIN_BIT(cause)) & PIN_BIT(cause)))
		thread_interrupt(thread, ATTENTION_MIGRATE);
}

bool pin_self(enum pin_cause cause)
{
	if (!home_of_self())
		return false;
	thread_pin(this_thread(), cause);
	atomic_fetch_and(&this_thread()->fiber.attention, ~ATTENTION_MIGRATE);
	thread_migrate(this_thread());
	if (this_worker() == leader)
		leader_follows_pins();
	return true;
}

void unpin_self_lazily(enum pin_cause cause)
{
	struct thread *self = this_thread();
	unsigned left = atomic_fetch_and(&self->pins, ~PIN_BIT(cause)) & ~PIN_BIT(cause);

	if (self->home && !(left & INHERITED_PINS))
		self->home->changed = false;
	this_worker()->calls_until_leaving = CALLS_BEFORE_LEAVING;
	if (this_worker() == leader) {
		leader_follows_pins();
		atomic_fetch_or(&self->fiber.attention, ATTENTION_MIGRATE);
	}
}

void unpin_self(enum pin_cause cause)
{
	unpin_self_lazily(cause);
	atomic_fetch_or(&this_thread()->fiber.attention, ATTENTION_MIGRATE);
}

void home_assign(struct thread *thread)
{
	struct worker *home = thread->home;

	home->assigned = thread;
	worker_ring(home);
}

struct thread *home_wait(struct worker *self)
{
	struct thread *thread;

	while (!(thread = atomic_exchange(&self->assigned, NULL))) {
		if (self->dismissed)
			worker_exit();
		if (self == leader && (thread = self->resident) && !thread->pins &&
		    self->wait_ends.ns == NEVER && !self->inbox_full) {
			leader_keeps_watch();
			continue;
		}
		bool timed_out = !worker_sleep(self->wait_ends);

		if (timed_out) {
			count(COUNT_TIMERS_FIRED);
			self->wait_ends = NO_DEADLINE;
		}
		/* The kernel may have delivered a signal here, whose handler could only ring. */
		thread = self->resident;
		if (thread && (timed_out || self->inbox_full) &&
		    thread_claim(thread, timed_out ? TIMED_OUT : INTERRUPTED))
			thread_enqueue(thread, false);
	}
	self->wait_ends = NO_DEADLINE;
	return thread;
}
