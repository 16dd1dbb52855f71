#include "preload/gate.h"

#include <linux/audit.h>

#include "core/buffer.h"
#include "core/pin.h"
#include "preload/linux/signal.h"
#include "preload/rewrite.h"
#include "preload/syscall_table.h"
#include "x86/gate.h"

static inline struct call call_in(const struct regs *regs)
{
	return (struct call){(int)regs->rax,
			     {regs->rdi, regs->rsi, regs->rdx, regs->r10, regs->r8, regs->r9}};
}

/* A call that may be restarted keeps its number in rax until that is decided. */
static inline void store_result(struct task *self, struct regs *regs, long result)
{
	if (likely((unsigned long)(-result - ERESTARTSYS) > RESULT_DEFERRED - ERESTARTSYS)) {
		regs->rax = result;
		return;
	}
	self->restart = result == -RESULT_DEFERRED ? 0 : (int16_t)-result;
	attend(self, ATTENTION_CONTEXT);
}

static void change_places(struct thread *self, uint32_t attention)
{
	if (attention & ATTENTION_MIGRATE)
		thread_migrate(self);
	else if (attention & ATTENTION_PREEMPT)
		thread_preempt(self);
}

static inline void serve(struct task *self, struct regs *regs)
{
	struct call call = call_in(regs);

	self->regs = regs;
	store_result(self, regs, syscall_serve(&call));
}

void gate_serve(struct regs *regs, unsigned site_flags)
{
	const uint32_t simple = ATTENTION_MIGRATE | ATTENTION_PREEMPT;
	struct task *self = this_task();
	struct fiber *fiber = &self->thread.fiber;

	fiber->live = site_flags & GATE_WIDE ? LIVE_ALL : LIVE_XMM;
	serve(self, regs);
	if (unlikely(load_relaxed(fiber->attention)) && !(fiber->attention & ~simple))
		change_places(&self->thread, atomic_fetch_and(&fiber->attention, ~simple));
}

/*
 * The last instructions of leave() still read its buffer, so it cannot go back to the pool there.
 * It becomes the worker's spare instead, which nobody but that worker takes.
 */
static _Noreturn void leave(struct context *context)
{
	struct task *self = this_task();
	struct fiber *fiber = &self->thread.fiber;

	fiber->live = LIVE_NONE; /* they are in the context */
	if (self->finish) {
		struct call call = call_in(&context->regs);
		finish_fn *finish = self->finish;

		self->finish = NULL;
		store_result(self, &context->regs, finish(&call, context));
	}
	for (uint32_t attention; (attention = atomic_exchange(&fiber->attention, 0));) {
		change_places(&self->thread, attention);
		if (attention & ATTENTION_SIGNAL)
			signals_deliver(self, context);
	}
	signals_finish_call(self, context);

	struct worker *worker = this_worker();

	if (self->excursion && worker->excursion)
		buffer_give(worker->excursion);
	worker->excursion = self->excursion ?: worker->excursion;
	self->excursion_was_buffer = self->excursion;
	self->excursion = NULL;
	xstate_restore(context->xstate);
	context_enter(context, self->has_gs ? self->gs : gs_of(&worker->local));
}

void gate_leave_again(struct context *context)
{
	struct task *self = this_task();
	struct worker *worker = this_worker();

	if (self->excursion_was_buffer) {
		self->excursion = worker->excursion;
		worker->excursion = NULL;
	}
	x87_empty();
	leave(context);
}

/* Returns the top of the memory in which the thread's context and the runtime's frames will be. */
static void *begin_excursion(struct task *self, long stack_in_use)
{
	struct worker *worker = this_worker();

	self->excursion = worker->excursion ?: buffer_take();
	worker->excursion = NULL;
	if (likely(self->excursion))
		return (char *)self->excursion + BUFFER_SIZE;
	/* Out of memory: the thread's own stack must do, below room for a signal frame. */
	return (char *)stack_in_use - xstate_size() - PAGE;
}

void gate_leave_slowly(struct regs *regs)
{
	struct context *context = context_capture(regs, begin_excursion(this_task(), (long)regs));

	x87_empty();
	context_call(context, leave);
}

static struct context *leave_signal_stack(struct task *self, struct context *context, uintptr_t gs)
{
	struct worker *worker = this_worker();

	task_set_gs(self, gs, gs != gs_of(&worker->local));
	worker->kernel_mask = ~RUNTIME_SIGNALS; /* the handler's mask is here to stay */
	return context_copy(context, begin_excursion(self, context->regs.rsp));
}

static _Noreturn void deliver_fault(struct context *context)
{
	signal_force(this_task(), &this_worker()->fault, context);
	leave(context);
}

void gate_enter_by_signal(struct context *context, uintptr_t gs, const siginfo_t *fault)
{
	struct task *self = this_task();

	if (fault)
		this_worker()->fault = *fault;
	if (mask_is_mirrored(self))
		attend(self, ATTENTION_SIGNAL);
	context_call(leave_signal_stack(self, context, gs), fault ? deliver_fault : leave);
}

static _Noreturn void serve_trap(struct context *context)
{
	struct task *self = this_task();

	count(COUNT_CALLS_TRAPPED);
	self->thread.fiber.live = LIVE_NONE;
	if (!this_worker()->confined && !self->has_gs && self->excursion)
		rewrite_note_trap((uint8_t *)context->regs.rip - SYSCALL_LENGTH);
	/* The call must see the program's protection keys, and a new thread its rounding mode. */
	xstate_restore(context->xstate);
	x87_empty();
	signal_set_mask(self, self->mask);
	serve(self, &context->regs);
	leave(context);
}

/* int $0x80 has other numbers and registers. Nothing that we serve is asked for that way. */
static _Noreturn void serve_32_bit_trap(struct context *context)
{
	struct regs *regs = &context->regs;

	regs->rax = legacy_call(regs);
	attend(this_task(), ATTENTION_SIGNAL);
	leave(context);
}

void gate_enter_by_trap(struct context *context, uintptr_t gs, const siginfo_t *trap)
{
	context_call(leave_signal_stack(this_task(), context, gs),
		     trap->si_arch == AUDIT_ARCH_X86_64 ? serve_trap : serve_32_bit_trap);
}
