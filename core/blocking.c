#include "core/blocking.h"

#include <sys/resource.h>

#include "core/idle.h"
#include "core/trace.h"
#include "vdso/ticks.h"

enum { SLOW_CALL_SLEEPS = 3 };

static void give_up(struct processor *processor, struct worker *holder)
{
	count(COUNT_HANDOFFS);
	trace(TRACE_HANDOFF, worker_thread(holder), holder->call_number);
	processor_abandon(processor);
}

static void enter_call(struct worker *worker)
{
	for (unsigned steps = 0;; back_off(&steps)) {
		uint32_t state = load_relaxed(worker->call_state) & ~CALL_KICKED;

		if (atomic_compare_exchange_strong(&worker->call_state, &state,
						   state + CALL_SEQUENCE + CALL_ACTIVE))
			return;
	}
}

static inline long call_in_bracket(const struct call *call, enum blocks blocks)
{
	struct worker *worker = this_worker();
	struct thread *self = worker_thread(worker);
	uint32_t errands = load_relaxed(worker->errands_done);

	ASSERT(worker->locks_held == 0);
	count(COUNT_BLOCKING_CALLS);
	worker->call_number = call->nr;
	if (worker->processor && (blocks == WILL_BLOCK || perturb())) {
		struct processor *processor = worker->processor;

		worker->processor = NULL;
		give_up(processor, worker);
	}
	enter_call(worker);
	long result = interruptible_call(call, &self->fiber.attention);

	for (uint32_t state = load_relaxed(worker->call_state);;) {
		if (atomic_compare_exchange_weak(&worker->call_state, &state,
						 state & ~(CALL_ACTIVE | CALL_HANDED_OFF))) {
			if (state & CALL_HANDED_OFF)
				worker->processor = NULL;
			break;
		}
	}
	if (!worker->processor &&
	    (worker->role == WORKER_POOL || (!self->pins && worker->calls_until_leaving-- == 0)))
		atomic_fetch_or(&self->fiber.attention, ATTENTION_MIGRATE);
	if (result == -EINTR && (self->fiber.attention & ATTENTION_SIGNAL ||
				 errands != load_relaxed(worker->errands_done)))
		return -ERESTARTNOHAND;
	return result;
}

static long voluntary_switches(void)
{
	struct rusage usage = {0};

	sys(SYS_getrusage, RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* The thread's last such call was slow. Finds out whether they sleep, or merely have much to do. */
static NOINLINE long call_suspect(struct thread *self, const struct call *call)
{
	long before = voluntary_switches();
	long result = call_in_bracket(call, self->slow_call_score > 1 ? WILL_BLOCK : MAY_BLOCK);
	bool slept = voluntary_switches() != before;

	self->slow_call_score = slept ? SLOW_CALL_SLEEPS : self->slow_call_score - 1;
	return result;
}

/* Reads from a disk are over before the monitor notices, but they would overlap if it did. */
long blocking_call(const struct call *call, enum blocks blocks)
{
	struct processor *processor = this_processor();
	struct thread *self = this_thread();

	if (blocks == WILL_BLOCK || !processor ||
	    (run_queue_is_empty(&processor->queue) && !load_relaxed(scheduler.woken.length)))
		return call_in_bracket(call, blocks);
	if (unlikely(self->slow_call_score) && self->slow_call == call->nr)
		return call_suspect(self, call);
	uint64_t started = ticks_now();
	long result = call_in_bracket(call, blocks);

	if (unlikely(ticks_now() - started > tuning.long_slice)) {
		self->slow_call = call->nr;
		self->slow_call_score = 1;
	}
	return result;
}

void worker_kick(struct worker *worker, struct thread *thread)
{
	uint32_t state = worker->call_state;

	do {
		/* In each of these cases the worker will look at the attention word anyway. */
		if (state & (CALL_KICKED | CALL_NO_KICKS))
			return;
		if (state & CALL_ACTIVE && (worker_thread(worker) != thread ||
					    !(thread->fiber.attention & ATTENTION_SIGNAL)))
			return;
	} while (!atomic_compare_exchange_weak(&worker->call_state, &state, state | CALL_KICKED));
	worker_signal(worker);
}

bool worker_take_kick(struct worker *self)
{
	return atomic_fetch_and(&self->call_state, ~CALL_KICKED) & CALL_KICKED;
}

bool worker_hand_off(struct worker *worker, struct processor *processor, uint32_t call_state)
{
	if (processor->worker != worker ||
	    !atomic_compare_exchange_strong(&worker->call_state, &call_state,
					    call_state | CALL_HANDED_OFF))
		return false;
	give_up(processor, worker);
	return true;
}
