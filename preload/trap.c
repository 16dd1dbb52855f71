#include "preload/trap.h"

#include "core/blocking.h"
#include "preload/gate.h"
#include "preload/linux/cycle_counter.h"
#include "preload/linux/signal.h"
#include "preload/rewrite.h"
#include "x86/gate.h"
#include "x86/user_memory.h"

/* Moves a thread that was on its way out of the runtime back in, or the rest of the way out. */
static bool settle_in_transit(struct regs *regs, bool *in_program)
{
	if (regs->rip == (long)gate_exit_jump) {
		regs->rip = regs->rcx;
		return false;
	}
	if (pc_within(regs->rip, gate_exit, gate_exit_jump))
		regs->rip = (long)gate_exit_slow;
	else if (pc_within(regs->rip, context_exit, context_exit_end))
		regs->rip = (long)context_abort;
	else /* on its way in, it will look at the attention word soon enough */
		return pc_within(regs->rip, gate_enter, gate_end) ||
		       rewrite_is_on_the_way(regs->rip);
	*in_program = false;
	return true;
}

/* Returns whether the fault is the runtime's to absorb. */
static bool absorb_fault(int number, struct regs *regs)
{
	long fixup = user_fault_fixup(regs->rip);

	if (number != SIGSEGV && number != SIGBUS)
		return false;
	if (regs->rip == (long)gate_enter)
		fixup = regs->rcx - SYSCALL_LENGTH; /* a trap needs no room on the thread's stack */
	if (fixup)
		regs->rip = fixup;
	return fixup;
}

static void note_signal(struct worker *worker, const siginfo_t *info, struct context *context)
{
	struct thread *thread = worker_thread(worker);
	int number = info->si_signo;
	bool from_us = number == KICK_SIGNAL
			       ? info->si_code == SI_TKILL && info->si_pid == process_id
			       : number == SPARE_KICK_SIGNAL && worker->call_state & CALL_KICKED;

	if (from_us) {
		worker_take_kick(worker);
		worker_do_errand(worker);
	} else {
		signal_arrived(worker, info, context);
	}
	if (thread && thread->fiber.attention & ATTENTION_SIGNAL)
		interruptible_call_abort(&context->regs);
}

static void on_signal(int number, siginfo_t *info, void *frame)
{
	struct context *context = frame;
	stack_t *stack = &context->stack;
	struct worker *worker = stack->ss_size
					? (struct worker *)((char *)stack->ss_sp + stack->ss_size)
					: this_worker();
	uintptr_t gs = gs_read();
	bool was_in_program = load_relaxed(worker->local.in_program);
	bool nested = (uintptr_t)context->regs.rsp - (uintptr_t)stack->ss_sp < stack->ss_size;
	bool synchronous = SIGNAL_BIT(number) & FAULT_SIGNALS && info->si_code > 0;

	store_relaxed(worker->local.in_program, false);
	atomic_signal_fence(memory_order_seq_cst);
	if (gs != gs_of(&worker->local))
		gs_write(gs_of(&worker->local));
	xstate_learn(context->xstate);

	if (!synchronous) {
		note_signal(worker, info, context);
		if (was_in_program && !nested &&
		    !settle_in_transit(&context->regs, &was_in_program))
			gate_enter_by_signal(context, gs, NULL);
	} else if (absorb_fault(number, &context->regs)) {
		/* back to the access that failed */
	} else if (was_in_program && !nested) {
		bool is_call = number == SIGSYS && info->si_code == TRAP_BY_DISPATCH;

		if (is_call)
			gate_enter_by_trap(context, gs, info);
		gate_enter_by_signal(context, gs, info);
	} else if (number == SIGSYS && info->si_code == TRAP_BY_SECCOMP && worker_thread(worker)) {
		signal_arrived(worker, info, context); /* a call that we made for the program */
	} else if (!cycle_counter_emulate(info, &context->regs)) {
		signal_die(info, context);
	}

	if (gs != gs_of(&worker->local) && (was_in_program || nested))
		gs_write(gs);
	atomic_signal_fence(memory_order_seq_cst);
	store_relaxed(worker->local.in_program, was_in_program);
}

void trap_install(int number, unsigned long flags)
{
	/* This mask is a pool worker's own, so leaving the handler by a jump changes nothing. */
	struct kernel_sigaction action = {.handler = (uintptr_t)on_signal,
					  .flags = flags | SA_SIGINFO | SA_ONSTACK | SA_NODEFER |
						   SA_RESTART | SA_RESTORER,
					  .restorer = (uintptr_t)kernel_return,
					  .mask = ~RUNTIME_SIGNALS};

	sys(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask);
}

void trap_learn_frame_format(void)
{
	worker_kick(this_worker(), this_thread());
	/* A fault needs no permission, but would stop a debugger, so it comes second. */
	if (!xstate_is_learnt())
		user_load32(NULL, &(uint32_t){0});
}

const char *trap_obstacle(void)
{
	long self = sys(SYS_getpid);

	if (sys(SYS_tgkill, self, self, 0) != 0)
		return "the process is not allowed to signal its own threads";
	if (sys(SYS_prctl, SET_SYSCALL_USER_DISPATCH, 0) != 0)
		return "Syscall User Dispatch is not available (Linux 5.11 has it)";
	return NULL;
}
