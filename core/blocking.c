#include "core/blocking.h"

#include "core/idle.h"
#include "core/trace.h"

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

long blocking_call(const struct call *call, enum blocks blocks)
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
