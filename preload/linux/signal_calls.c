/* The syscalls that send, block and wait for signals. */
#include "core/park.h"
#include "preload/linux/calls.h"
#include "preload/linux/real_call.h"
#include "preload/linux/signal.h"
#include "preload/linux/time.h"
#include "x86/user_memory.h"

/* Only glibc blocks its own signals, and only for a moment, around clone and the like. */
#define LIBC_SIGNAL SIGNAL_BIT(SIGCANCEL)

/* A signal that is unblocked must arrive before the call returns, even if the poller is behind. */
static void change_mask(struct task *self, uint64_t mask)
{
	uint64_t old = load_relaxed(self->mask);

	signal_set_mask(self, mask);
	if (old & ~mask && !(old & LIBC_SIGNAL) && !mask_is_mirrored(self) &&
	    signals_pending_for_process() & ~mask)
		signals_route();
}

long serve_rt_sigprocmask(struct call *call)
{
	struct task *self = this_task();
	uint64_t set, old = load_relaxed(self->mask);

	if (call->arg[3] != sizeof set)
		return -EINVAL;
	if (call->arg[1]) {
		int how = (int)call->arg[0];

		if (!user_load64((void *)call->arg[1], &set))
			return -EFAULT;
		if (how != SIG_SETMASK && how != SIG_BLOCK && how != SIG_UNBLOCK)
			return -EINVAL;
		change_mask(self, how == SIG_SETMASK ? set
				  : how == SIG_BLOCK ? old | set
						     : old & ~set);
	}
	return !call->arg[2] || user_store64((void *)call->arg[2], old) ? 0 : -EFAULT;
}

long temporary_mask_begin(const void *set, size_t size)
{
	struct task *self = this_task();
	uint64_t mask;

	if (!set)
		return 0;
	if (size != sizeof mask)
		return -EINVAL;
	if (!user_load64(set, &mask))
		return -EFAULT;
	self->saved_mask = self->mask;
	self->restores_mask = true;
	change_mask(self, mask);
	return 0;
}

long temporary_mask_begin_packed(const void *both)
{
	struct {
		const void *set;
		size_t size;
	} mask = {0};

	if (both && !user_copy(&mask, both, sizeof mask))
		return -EFAULT;
	return temporary_mask_begin(mask.set, mask.size);
}

long temporary_mask_end(long result)
{
	struct task *self = this_task();

	if (!self->restores_mask)
		return result;
	/* The signal is due under this mask even if it came just before the wait. */
	if (result == -ERESTARTNOHAND || result == -ERESTARTNOINTR || result == -ERESTARTSYS)
		return -ERESTARTNOHAND;
	self->restores_mask = false;
	signal_set_mask(self, self->saved_mask);
	return result;
}

long serve_pause(struct call *call)
{
	struct task *self = this_task();

	(void)call;
	do {
		park_prepare(&self->thread, WAIT_SIGNAL, 0);
		full_fence();
		park(&self->thread, NO_DEADLINE);
	} while (!signal_interrupts(self));
	return -ERESTARTNOHAND;
}

long serve_rt_sigsuspend(struct call *call)
{
	if (!call->arg[0])
		return -EFAULT;
	return temporary_mask_begin((void *)call->arg[0], call->arg[1])
		       ?: temporary_mask_end(serve_pause(call));
}

long serve_rt_sigpending(struct call *call)
{
	struct task *self = this_task();
	uint64_t pending = (self->pending | signals_pending_for_process()) & self->mask;

	if ((size_t)call->arg[1] > sizeof pending)
		return -EINVAL;
	return user_copy((void *)call->arg[0], &pending, call->arg[1]) ? 0 : -EFAULT;
}

long serve_sigaltstack(struct call *call)
{
	struct task *self = this_task();
	stack_t stack, old = alternate_stack_at(self, self->regs->rsp);

	if (call->arg[0]) {
		if (!user_copy(&stack, (void *)call->arg[0], sizeof stack))
			return -EFAULT;
		long result = alternate_stack_set(self, &stack, self->regs->rsp);

		if (result < 0)
			return result;
	}
	return !call->arg[1] || user_copy((void *)call->arg[1], &old, sizeof old) ? 0 : -EFAULT;
}

static bool take_awaited(struct task *self, uint64_t set, siginfo_t *info)
{
	tasks_lock_take();
	bool taken = signal_dequeue(self, set, info) || signal_take_from_process(set, info);

	tasks_lock_release();
	return taken;
}

/* Returns a signal's number, 0 to try again, or -EAGAIN. */
static long await(struct task *self, uint64_t set, siginfo_t *info, struct deadline deadline)
{
	if (mask_is_mirrored(self) && at_home()) {
		uint64_t kernels = set & ~RUNTIME_SIGNALS;
		struct timespec left = time_left_until(deadline);
		long result = real_call(
			&(struct call){SYS_rt_sigtimedwait,
				       {(long)&kernels, (long)info,
					deadline.ns == NEVER ? 0 : (long)&left, sizeof set}},
			WILL_BLOCK);

		return result > 0 || result == -EAGAIN ? result : 0;
	}
	park_prepare(&self->thread, WAIT_SIGNAL, set);
	full_fence();
	return park(&self->thread, deadline) == TIMED_OUT ? -EAGAIN : 0;
}

long serve_rt_sigtimedwait(struct call *call)
{
	struct task *self = this_task();
	struct deadline deadline;
	siginfo_t info;
	uint64_t set;
	long result = 0;

	if (call->arg[3] != sizeof set)
		return -EINVAL;
	if (!user_load64((void *)call->arg[0], &set))
		return -EFAULT;
	if ((result = deadline_after((void *)call->arg[2], &deadline)))
		return result;
	self->awaited = set &= ~UNBLOCKABLE;
	while (result <= 0 && result != -EINTR) {
		bool interrupted =
			self->thread.fiber.attention & ATTENTION_SIGNAL && signal_interrupts(self);

		if (take_awaited(self, set, &info))
			result = info.si_signo;
		else if (result < 0)
			break;
		else if (interrupted)
			result = -EINTR;
		else
			result = await(self, set, &info, deadline);
	}
	self->awaited = 0;
	if (signals_waiting & set)
		signals_route();
	if (self->pending & signalfd_masks)
		attend(self, ATTENTION_SIGNAL);
	if (result > 0 && call->arg[1] && !user_copy((void *)call->arg[1], &info, sizeof info))
		return -EFAULT;
	return result;
}

static siginfo_t sent_by_us(int number, int code)
{
	siginfo_t info = {.si_signo = number, .si_code = code};

	info.si_pid = process_id;
	info.si_uid = current_uid();
	return info;
}

static long send_to_thread(long tid, const siginfo_t *info)
{
	int number = info->si_signo;
	bool valid = number >= 0 && number <= SIGNAL_COUNT;

	tasks_lock_take();
	struct task *task = task_find(tid);
	bool for_kernel = valid && number && SIGNAL_BIT(number) & UNBLOCKABLE;
	bool for_task = task && valid && number && !for_kernel;
	int home = for_task ? signal_shortcut(task, info) : 0;
	/* A main thread that has ended lingers until the process does. */
	long result = !task && tid != process_id ? -ESRCH
		      : !valid			 ? -EINVAL
		      : !for_task || home	 ? 0
						 : signal_post(task, info);

	tasks_lock_release();
	/* Not under the lock: the kernel wakes every reader of a signalfd, ahead of the sender. */
	if (home)
		return sys(info->si_code == SI_TKILL ? SYS_tgkill : SYS_rt_tgsigqueueinfo,
			   process_id, home, number, info);
	if (result == 0 && for_kernel)
		return sys(SYS_tgkill, process_id, this_worker()->tid, number);
	return result;
}

long serve_tkill(struct call *call)
{
	siginfo_t info = sent_by_us((int)call->arg[1], SI_TKILL);

	return tid_is_ours((int)call->arg[0]) ? send_to_thread((int)call->arg[0], &info)
					      : plain_call(call);
}

long serve_tgkill(struct call *call)
{
	siginfo_t info = sent_by_us((int)call->arg[2], SI_TKILL);

	if ((int)call->arg[0] != process_id || (int)call->arg[1] <= 0)
		return plain_call(call);
	return send_to_thread((int)call->arg[1], &info);
}

/* As in Linux, only a thread that signals itself may pose as the kernel. */
static long read_queued_info(siginfo_t *info, const void *given, int number, int tid)
{
	if (!user_copy(info, given, sizeof *info))
		return -EFAULT;
	info->si_signo = number;
	return (info->si_code >= 0 || info->si_code == SI_TKILL) && tid != this_thread()->tid
		       ? -EPERM
		       : 0;
}

long serve_rt_tgsigqueueinfo(struct call *call)
{
	int tid = (int)call->arg[1];
	siginfo_t info;

	if ((int)call->arg[0] != process_id || tid <= 0)
		return plain_call(call);
	return read_queued_info(&info, (void *)call->arg[3], (int)call->arg[2], tid)
		       ?: send_to_thread(tid, &info);
}

/* kill, rt_sigqueueinfo and pidfd_send_signal, any of which may reach this process. */
long serve_kill(struct call *call)
{
	bool by_pid = call->nr == SYS_kill || call->nr == SYS_rt_sigqueueinfo;
	int number = (int)call->arg[1];
	long result = 0;

	if (by_pid && tid_is_virtual((int)call->arg[0])) {
		if (task_stand_in((int)call->arg[0]) < 0)
			return -ESRCH;
		call->arg[0] = process_id;
	}
	if (by_pid && (int)call->arg[0] == process_id && number > 0 && number <= SIGNAL_COUNT &&
	    SIGNAL_BIT(number) & RUNTIME_SIGNALS && !scheduler.stopped) {
		siginfo_t info = sent_by_us(number, SI_USER);

		if (call->nr == SYS_rt_sigqueueinfo)
			result = read_queued_info(&info, (void *)call->arg[2], number, process_id);
		if (result == 0)
			signal_keep_for_process(&info);
	} else {
		result = plain_call(call);
	}
	if (result == 0 && number)
		signals_route();
	return result;
}

long serve_signalfd(struct call *call)
{
	long fd = plain_call(call);
	uint64_t set;

	if (fd < 0 || !user_load64((void *)call->arg[1], &set) ||
	    !(set &= ~atomic_fetch_or(&signalfd_masks, set)))
		return fd;
	tasks_lock_take();
	for_each_thread (thread)
		if (task_of(thread)->pending & set && task_hold(task_of(thread)))
			thread_interrupt(thread, ATTENTION_SIGNAL);
	tasks_lock_release();
	return fd;
}

/* wait4 and waitid. Natively, the handler for SIGCHLD has run by the time they return. */
long serve_wait(struct call *call)
{
	enum { NO_HANG = 1, OWN_CHILDREN_ONLY = 0x20000000 };
	long flags = call->arg[call->nr == SYS_wait4 ? 2 : 3];
	bool pinned = flags & OWN_CHILDREN_ONLY && pin_self(PIN_CALL);
	long result = real_call(call, flags & NO_HANG ? MAY_BLOCK : WILL_BLOCK);

	if (pinned)
		unpin_self(PIN_CALL);
	if (result > 0 || (result == 0 && call->nr == SYS_waitid))
		signals_route();
	return result;
}
