/* Calls into the kernel that C cannot express. */
#ifndef MN_X86_KERNEL_CALL_H
#define MN_X86_KERNEL_CALL_H

#include "x86/fiber.h"
#include "x86/syscall.h"

#pragma GCC visibility push(hidden)

/* A syscall's number and arguments. */
struct call {
	long nr;
	long arg[6];
};

static inline long plain_call(const struct call *call)
{
	return raw_syscall6(call->nr, call->arg[0], call->arg[1], call->arg[2], call->arg[3],
			    call->arg[4], call->arg[5]);
}

/* Does not start, and gives -ERESTARTNOINTR, if the attention word asks for an interruption. */
long interruptible_call(const struct call *call, const _Atomic uint32_t *attention);
/* For a signal handler: ends an interruptible call that has not begun or would start again. */
void interruptible_call_abort(struct regs *interrupted);
extern const char interruptible_call_made[];

/* Repeats an int $0x80 call. */
long legacy_call(const struct regs *regs);

/* Makes a call of the clone family. The child runs `child`, which never returns, on `stack`. */
long clone_call(const struct call *call, void (*child)(void *), void *argument, void *stack);

#pragma GCC visibility pop
#endif
