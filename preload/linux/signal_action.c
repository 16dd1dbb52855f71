/*
 * Dispositions. The kernel is told of SIG_DFL and SIG_IGN as they are, since it acts on them when
 * it stops, kills, reaps and execs. In place of a handler it gets ours.
 */
#include "preload/conditions.h"
#include "preload/linux/calls.h"
#include "preload/linux/signal.h"
#include "preload/trap.h"
#include "x86/user_memory.h"

#define IGNORED_BY_DEFAULT \
	(SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))
#define STOPS_BY_DEFAULT \
	(SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))
#define KNOWN_FLAGS \
	(SA_NOCLDSTOP | SA_NOCLDWAIT | SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | \
	 SA_RESETHAND | SA_RESTORER | 0x800UL)

struct kernel_sigaction signal_actions[SIGNAL_COUNT + 1];

/* Signals for which the kernel has ever been given our handler. */
static _Atomic uint64_t intercepted;

static bool has_handler(int number)
{
	return signal_actions[number].handler > (uintptr_t)SIG_IGN;
}

static bool is_ignored(int number)
{
	return signal_actions[number].handler == (uintptr_t)SIG_IGN;
}

enum effect signal_effect(int number)
{
	if (has_handler(number))
		return EFFECT_HANDLER;
	/* The first process of a namespace is spared every default action. */
	if (is_ignored(number) || SIGNAL_BIT(number) & IGNORED_BY_DEFAULT || process_id == 1)
		return EFFECT_IGNORE;
	return SIGNAL_BIT(number) & STOPS_BY_DEFAULT ? EFFECT_STOP : EFFECT_KILL;
}

static void tell_kernel(int number, const struct kernel_sigaction *action)
{
	sys(SYS_rt_sigaction, number, action, NULL, sizeof action->mask);
}

static void intercept(int number)
{
	intercepted |= SIGNAL_BIT(number);
	trap_install(number, signal_actions[number].flags & (SA_NOCLDSTOP | SA_NOCLDWAIT));
}

void signal_action_set(int number, const struct kernel_sigaction *action)
{
	bool had_handler = has_handler(number);
	unsigned long changed_flags = signal_actions[number].flags ^ action->flags;

	signal_actions[number] = *action;
	if (SIGNAL_BIT(number) & RUNTIME_SIGNALS ||
	    (had_handler && has_handler(number) &&
	     !(changed_flags & (SA_NOCLDSTOP | SA_NOCLDWAIT))))
		return;
	if (has_handler(number))
		intercept(number);
	else
		tell_kernel(number, action);
}

void signals_init(struct task *main)
{
	for (int number = 1; number <= SIGNAL_COUNT; number++)
		sys(SYS_rt_sigaction, number, NULL, &signal_actions[number], sizeof(uint64_t));
	sys(SYS_sigaltstack, NULL, &main->alternate_stack);
	main->alternate_stack.ss_flags &= ~(SS_ONSTACK | SS_DISABLE);
	main->mask = leader->kernel_mask;
	intercepted = 0;
	signal_queue_init();
}

void signals_take_over(struct task *main)
{
	for (int number = 1; number <= SIGNAL_COUNT; number++)
		if (has_handler(number) || SIGNAL_BIT(number) & RUNTIME_SIGNALS)
			intercept(number);
	leader_keeps_watch = signals_watch_leader;
	leader_follows_pins = signals_follow_pins;
	worker_set_mask(UINT64_MAX);
	attend(main, ATTENTION_SIGNAL);
}

void signals_hand_back(bool handlers_cleared)
{
	for (int number = 1; number <= SIGNAL_COUNT; number++)
		if (intercepted & SIGNAL_BIT(number) && (!handlers_cleared || is_ignored(number)))
			tell_kernel(number, &signal_actions[number]);
}

void signals_prepare_exec(bool going)
{
	/* An ignored SIGSYS would kill the process at another thread's next trap. */
	bool alone = counter_total(COUNT_THREADS_CREATED) == counter_total(COUNT_THREADS_EXITED);

	for (int number = 1; number <= SIGNAL_COUNT; number++) {
		if (!(SIGNAL_BIT(number) & FAULT_SIGNALS) || !is_ignored(number))
			continue;
		if (!going)
			intercept(number);
		else if (number != SIGSYS || alone)
			tell_kernel(number, &signal_actions[number]);
	}
}

long serve_rt_sigaction(struct call *call)
{
	int number = (int)call->arg[0];
	const void *given = (void *)call->arg[1];
	void *wanted = (void *)call->arg[2];
	struct kernel_sigaction action, old;

	if (call->arg[3] != sizeof action.mask)
		return -EINVAL;
	if (given && !user_copy(&action, given, sizeof action))
		return -EFAULT;
	if (number < 1 || number > SIGNAL_COUNT || (given && SIGNAL_BIT(number) & UNBLOCKABLE))
		return -EINVAL;
	/* One that was sent while it was ignored must not reach the new handler. */
	if (given && signal_effect(number) == EFFECT_IGNORE)
		signals_route();

	tasks_lock_take();
	old = signal_actions[number];
	if (given) {
		action.mask &= ~UNBLOCKABLE;
		action.flags &= KNOWN_FLAGS & UINT32_MAX;
		signal_action_set(number, &action);
		if (is_ignored(number) ||
		    (!has_handler(number) && SIGNAL_BIT(number) & IGNORED_BY_DEFAULT))
			signals_discard(NULL, SIGNAL_BIT(number));
	}
	tasks_lock_release();
	if (given && number == SIGCANCEL)
		conditions_expect_cancellation();
	return !wanted || user_copy(wanted, &old, sizeof old) ? 0 : -EFAULT;
}
