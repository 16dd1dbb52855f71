#include "preload/linux/real_call.h"

#include "preload/linux/calls.h"

long real_terminal_call(const struct call *call, enum blocks blocks)
{
	struct task *self = this_task();
	uint64_t let_in = (SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU)) & ~self->mask;

	if (mask_is_mirrored(self) || !let_in)
		return real_call(call, blocks);
	worker_set_mask(~let_in);
	long result = real_call(call, blocks);

	worker_set_mask(UINT64_MAX);
	signal_collect_from_worker(0);
	return result;
}

long call_pinned(struct call *call, enum pin_cause cause)
{
	bool already = this_thread()->pins & PIN_BIT(cause);

	if (!pin_self(cause))
		return -EAGAIN;
	long result = real_call(call, MAY_BLOCK);

	if (sys_failed(result) && result > -ERESTARTSYS && !already)
		unpin_self(cause);
	return result;
}

long serve_pinning(struct call *call)
{
	/* Children do not inherit a tracee or a ring, so these leave the home like any worker. */
	bool only_tied = call->nr == SYS_ptrace || call->nr == SYS_rseq ||
			 (call->nr >= SYS_io_uring_setup && call->nr <= SYS_io_uring_register);

	return call_pinned(call, only_tied ? PIN_KERNEL_OBJECT : PIN_KERNEL_STATE);
}

long serve_absent(struct call *call)
{
	(void)call;
	return -ENOSYS;
}
