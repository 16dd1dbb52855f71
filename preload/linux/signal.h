/*
 * Signals, per user-level thread.
 *
 * Dispositions, masks and signals aimed at a thread are kept here. Signals aimed at the process
 * stay in the kernel, which every worker blocks, until a thread takes one: so signalfd, exec and
 * the queue's order and limits need no imitation. The poller hears that one is pending, and
 * signals_route() interrupts a thread that wants it.
 *
 * A thread at which the kernel itself must aim signals is pinned, and its home mirrors its mask.
 * Any process may aim at the main thread, so its mask is mirrored whatever it is pinned for.
 */
#ifndef MN_PRELOAD_LINUX_SIGNAL_H
#define MN_PRELOAD_LINUX_SIGNAL_H

#include "core/pin.h"
#include "preload/linux/task.h"

enum { SIGNAL_COUNT = 64, SA_RESTORER = 0x04000000, SIGCANCEL = 32, SIGSETXID = 33 };

#define UNBLOCKABLE (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

struct kernel_sigaction {
	uintptr_t handler;
	unsigned long flags;
	uintptr_t restorer;
	uint64_t mask;
};

enum effect { EFFECT_IGNORE, EFFECT_HANDLER, EFFECT_STOP, EFFECT_KILL };

/* signal_action.c. The table is under tasks_lock. */
extern INTERNAL struct kernel_sigaction signal_actions[SIGNAL_COUNT + 1];
enum effect signal_effect(int number);
void signal_action_set(int number, const struct kernel_sigaction *action);
void signals_init(struct task *main);
void signals_take_over(struct task *main);
/* In a new process. `handlers_cleared` if the kernel has reset those that it knew of. */
void signals_hand_back(bool handlers_cleared);
/* Before an exec, and after it has failed. */
void signals_prepare_exec(bool going);

/* signal_queue.c: what is pending. */
extern INTERNAL _Atomic uint64_t signalfd_masks;
/* Signals that were pending for the process when somebody last looked. */
extern INTERNAL _Atomic uint64_t signals_waiting;
void signal_queue_init(void);
void signal_limit_changed(void);
/* These eight are called under tasks_lock. Discarding with no task means everywhere. */
long signal_post(struct task *task, const siginfo_t *info);
/* The kernel thread to which a signal for the task had better go instead, or 0. */
int signal_shortcut(struct task *task, const siginfo_t *info);
bool signal_dequeue(struct task *task, uint64_t set, siginfo_t *info);
bool signal_take_from_process(uint64_t set, siginfo_t *info);
/* Moves one signal that the thread does not block from the process to its own queue. */
bool signal_pull_from_process(struct task *self);
void signals_discard(struct task *task, uint64_t set);
void signals_move_to_kernel(struct task *self, uint64_t set);
/* Moves `set`, and copies the pending FAULT_SIGNALS, which it returns: they must be blocked. */
uint64_t signals_hand_to_exec(struct task *self, uint64_t set);
void signals_drop_copies(uint64_t set);
/* Makes one of the RUNTIME_SIGNALS pending for the process: the kernel cannot block those. */
void signal_keep_for_process(const siginfo_t *info);
uint64_t signals_pending_for_process(void);
void signals_route(void);
/* For the kernel's handler, which may have interrupted anything. */
void signal_arrived(struct worker *worker, const siginfo_t *info, struct context *context);
/* Takes over what the kernel has delivered to the worker, and `number` if that is pending there. */
void signal_collect_from_worker(int number);

/* signal_leader.c. Returns once the bell has rung, or the main thread is no longer on the pool. */
void signals_watch_leader(void);
/* For the main thread, at home: begins or ends the mirroring of its mask. */
void signals_follow_pins(void);

/* signal_delivery.c */
static inline bool mask_is_mirrored(struct task *self)
{
	unsigned pins = load_relaxed(self->thread.pins);

	return pins && (pins & PIN_BIT(PIN_SIGNALS) || task_is_main(self));
}
void signal_set_mask(struct task *self, uint64_t mask);
/* After an interrupted wait: whether a signal is to be delivered, or else the wait resumed. */
bool signal_interrupts(struct task *self);
void signals_deliver(struct task *self, struct context *context);
/* No handler has run: restarts an interrupted call, and undoes a wait's temporary mask. */
void signals_finish_call(struct task *self, struct context *context);
void signal_force(struct task *self, const siginfo_t *info, struct context *context);
/* Ends the process, so that a core dump shows `context`. */
_Noreturn void signal_die(const siginfo_t *info, struct context *context);
/* Lets the kernel act on these signals, whose disposition there is the default. */
void signals_let_in(uint64_t set);
/* Describes the alternate stack as seen from `sp`, or changes it. */
stack_t alternate_stack_at(const struct task *self, uintptr_t sp);
long alternate_stack_set(struct task *self, const stack_t *stack, uintptr_t sp);

/* For calls such as ppoll. Begin returns 0 or -errno; end passes the call's result through. */
long temporary_mask_begin(const void *set, size_t size);
/* The same, given a pointer to both arguments, or NULL. */
long temporary_mask_begin_packed(const void *both);
long temporary_mask_end(long result);

#endif
