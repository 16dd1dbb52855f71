/* Masks, alternate stacks, and running the program's handlers on the way out of the gate. */
#include "preload/linux/calls.h"
#include "preload/linux/signal.h"
#include "preload/linux/time.h"
#include "preload/report/report.h"
#include "x86/gate.h"
#include "x86/user_memory.h"

enum { SMALLEST_ALTERNATE_STACK = 2048 };

#define AUTODISARM INT32_MIN /* SS_AUTODISARM */

static void mirror_mask(struct task *self)
{
	struct worker *worker = this_worker();

	if (worker == self->thread.home && !worker->inbox_full &&
	    worker->kernel_mask != (self->mask & ~RUNTIME_SIGNALS))
		worker_set_mask(self->mask);
}

void signal_set_mask(struct task *self, uint64_t mask)
{
	uint64_t opened = load_relaxed(self->mask) & ~mask;

	mask &= ~UNBLOCKABLE;
	if (!opened) {
		store_relaxed(self->mask, mask);
	} else {
		/* Before we look at what is pending. Partners: signal_post(), signals_route(). */
		self->mask = mask;
		if (unlikely((load_relaxed(self->pending) | load_relaxed(signals_waiting)) & ~mask))
			attend(self, ATTENTION_SIGNAL);
	}
	if (unlikely(mask_is_mirrored(self)))
		mirror_mask(self);
}

/* Brings everything that is for this thread into its queue. */
static void gather(struct task *self)
{
	uint64_t readable = self->mask & ~self->awaited & signalfd_masks & ~RUNTIME_SIGNALS;

	signal_collect_from_worker(0);
	/* Only the kernel can make a signalfd report a signal to one thread and no other. */
	if (self->pending & readable && pin_self(PIN_SIGNALS)) {
		mirror_mask(self);
		tasks_lock_take();
		signals_move_to_kernel(self, readable);
		tasks_lock_release();
	}
	if (mask_is_mirrored(self)) {
		thread_migrate(&self->thread);
		if (!(self->pending & ~self->mask))
			mirror_mask(self);
		signal_collect_from_worker(0);
	}
	if (!signals_waiting)
		return;
	tasks_lock_take();
	if (!(self->pending & ~self->mask))
		signal_pull_from_process(self);
	tasks_lock_release();
}

bool signal_interrupts(struct task *self)
{
	atomic_fetch_and(&self->thread.fiber.attention, ~ATTENTION_SIGNAL);
	thread_migrate(&self->thread);
	gather(self);
	if (self->pending & ~self->mask) {
		attend(self, ATTENTION_SIGNAL);
		return true;
	}
	if (signals_waiting & ~self->awaited)
		signals_route(); /* what we were woken for is gone, or now somebody else's */
	return false;
}

stack_t alternate_stack_at(const struct task *self, uintptr_t sp)
{
	stack_t stack = self->alternate_stack;

	if (!stack.ss_size)
		stack.ss_flags |= SS_DISABLE;
	else if (!(stack.ss_flags & AUTODISARM) && sp - (uintptr_t)stack.ss_sp - 1 < stack.ss_size)
		stack.ss_flags |= SS_ONSTACK;
	return stack;
}

long alternate_stack_set(struct task *self, const stack_t *stack, uintptr_t sp)
{
	int mode = stack->ss_flags & ~AUTODISARM;

	if (alternate_stack_at(self, sp).ss_flags & SS_ONSTACK)
		return -EPERM;
	if (mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE)
		return -EINVAL;
	if (mode != SS_DISABLE && stack->ss_size < SMALLEST_ALTERNATE_STACK)
		return -ENOMEM;
	self->alternate_stack = mode == SS_DISABLE ? (stack_t){0} : *stack;
	self->alternate_stack.ss_flags = stack->ss_flags & AUTODISARM;
	return 0;
}

static void settle_restart(struct task *self, struct regs *regs,
			   const struct kernel_sigaction *action)
{
	if (!self->restart)
		return;
	if (!action || self->restart == ERESTARTNOINTR ||
	    (self->restart == ERESTARTSYS && action->flags & SA_RESTART))
		regs->rip -= SYSCALL_LENGTH;
	else
		regs->rax = -EINTR;
	self->restart = 0;
}

void signals_finish_call(struct task *self, struct context *context)
{
	settle_restart(self, &context->regs, NULL);
	if (self->restores_mask) {
		self->restores_mask = false;
		signal_set_mask(self, self->saved_mask);
	}
}

void signals_let_in(uint64_t set)
{
	uint64_t mask = this_worker()->kernel_mask;

	worker_set_mask(mask & ~set);
	worker_set_mask(mask);
}

void signal_die(const siginfo_t *info, struct context *context)
{
	static const struct kernel_sigaction default_action;
	struct worker *worker = this_worker();
	int number = info->si_signo;

	report_finish();
	swap_kernel_mask(UINT64_MAX);
	if (SIGNAL_BIT(number) & RUNTIME_SIGNALS || signal_actions[number].handler)
		sys(SYS_rt_sigaction, number, &default_action, NULL, sizeof default_action.mask);
	if (worker->confined ||
	    sys(SYS_rt_tgsigqueueinfo, process_id, worker->tid, number, info) != 0)
		sys(SYS_tgkill, process_id, worker->tid, number);
	context->mask = ~SIGNAL_BIT(number);
	context->stack = (stack_t){.ss_flags = SS_DISABLE};
	context_sigreturn(context);
}

static void enter_handler(struct task *self, const siginfo_t *info, struct context *context,
			  const struct kernel_sigaction *action)
{
	int number = info->si_signo;
	stack_t stack = alternate_stack_at(self, context->regs.rsp);
	uintptr_t top = context->regs.rsp - RED_ZONE, bottom = 0;

	if (action->flags & SA_ONSTACK && !(stack.ss_flags & (SS_DISABLE | SS_ONSTACK)))
		top = (uintptr_t)stack.ss_sp + stack.ss_size;
	if (stack.ss_flags & SS_ONSTACK || top != (uintptr_t)context->regs.rsp - RED_ZONE)
		bottom = (uintptr_t)stack.ss_sp;
	settle_restart(self, &context->regs, action);
	context->link = NULL;
	context->stack = stack;
	context->stack.ss_flags &= ~SS_ONSTACK;
	context->mask = self->restores_mask ? self->saved_mask : self->mask;
	if (!(action->flags & SA_RESTORER) ||
	    !signal_frame_push(context, info, action->handler, action->restorer, bottom, top)) {
		siginfo_t no_room = {.si_signo = SIGSEGV, .si_code = SI_KERNEL};

		if (number == SIGSEGV)
			signal_die(&no_room, context);
		signal_force(self, &no_room, context);
		return;
	}
	count(COUNT_SIGNALS_DELIVERED);
	self->restores_mask = false;
	self->in_setxid_handler |= number == SIGSETXID;
	if (stack.ss_flags & AUTODISARM)
		self->alternate_stack = (stack_t){0};
	signal_set_mask(self, self->mask | action->mask |
				      (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(number)));
	time_has_passed();
}

/* Called under tasks_lock, which it releases. */
static void act(struct task *self, const siginfo_t *info, struct context *context)
{
	int number = info->si_signo;
	struct kernel_sigaction action = signal_actions[number];
	enum effect effect = signal_effect(number);

	if (effect == EFFECT_HANDLER && action.flags & SA_RESETHAND) {
		struct kernel_sigaction reset = action;

		reset.handler = (uintptr_t)SIG_DFL;
		signal_action_set(number, &reset);
	}
	if (effect == EFFECT_STOP) {
		sys(SYS_tgkill, process_id, this_worker()->tid, number);
		signals_let_in(SIGNAL_BIT(number));
	}
	tasks_lock_release();
	if (effect == EFFECT_KILL)
		signal_die(info, context);
	if (effect == EFFECT_HANDLER)
		enter_handler(self, info, context, &action);
}

void signal_force(struct task *self, const siginfo_t *info, struct context *context)
{
	tasks_lock_take();
	if (signal_effect(info->si_signo) != EFFECT_HANDLER ||
	    self->mask & SIGNAL_BIT(info->si_signo)) {
		tasks_lock_release();
		signal_die(info, context);
	}
	act(self, info, context);
}

/* Without a buffer, the context is on the thread's stack, with room for just one frame above it. */
static bool frame_would_hit(const struct task *self, const struct context *context)
{
	uintptr_t room = context->regs.rsp - (uintptr_t)context->xstate;

	return !self->excursion && room < 2 * xstate_size() + PAGE / 2;
}

void signals_deliver(struct task *self, struct context *context)
{
	struct worker *worker = this_worker();
	siginfo_t info;

	if (worker->inbox_full && worker->inbox.si_signo == SIGSYS &&
	    worker->inbox.si_code == TRAP_BY_SECCOMP) {
		info = worker->inbox;
		info.si_call_addr = (void *)context->regs.rip;
		worker->inbox_full = false;
		signal_force(self, &info, context);
	}
	while (!frame_would_hit(self, context)) {
		gather(self);
		if (!(self->pending & ~self->mask))
			break;
		tasks_lock_take();
		if (signal_dequeue(self, ~self->mask, &info))
			act(self, &info, context);
		else
			tasks_lock_release();
	}
	if (signals_waiting)
		signals_route();
}

static long return_from_handler(struct call *call, struct context *context)
{
	struct task *self = this_task();
	struct regs frame = context->regs;

	(void)call;
	if (!signal_frame_pop(context)) {
		context->regs = frame;
		xstate_reset(context->xstate);
		signal_force(self, &(siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL},
			     context);
		return -RESULT_DEFERRED;
	}
	signal_set_mask(self, context->mask);
	alternate_stack_set(self, &context->stack, frame.rsp);
	if (self->pending & ~self->mask)
		attend(self, ATTENTION_SIGNAL);
	return -RESULT_DEFERRED; /* rax is the interrupted code's, whatever it looks like */
}

long serve_rt_sigreturn(struct call *call)
{
	(void)call;
	return with_context(return_from_handler);
}
