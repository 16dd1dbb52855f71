/*
 * Contexts: every register of an interrupted thread, laid out as the kernel's signal frame.
 *
 * One format serves traps, preemption, the program's signal handlers and new processes. We resume
 * one with xrstor and iret rather than rt_sigreturn, which would also install the signal mask and
 * alternate stack of the kernel thread that it was taken on.
 */
#ifndef MN_X86_CONTEXT_H
#define MN_X86_CONTEXT_H

#include <signal.h>

#include "x86/fiber.h"
#include "x86/xstate.h"

#pragma GCC visibility push(hidden)

struct context {
	unsigned long flags;
	void *link;
	stack_t stack;
	struct regs regs;
	uint64_t segments, error_code, trap_number, old_mask, fault_address;
	struct xstate *xstate;
	uint64_t reserved[8];
	uint64_t mask;
};

_Static_assert(offsetof(struct context, regs) == CONTEXT_REGS, "abi.h");
_Static_assert(sizeof(struct context) == 304, "the kernel's struct ucontext");

/* These two build a context below `top` and return it. The room below that can serve as a stack. */
struct context *context_copy(const struct context *from, void *top);
/* `regs` is a gate frame; the extended state is the caller's own. */
struct context *context_capture(const struct regs *regs, void *top);

/* Calls `run` on the stack below `context`. Backtraces continue in the interrupted code. */
_Noreturn void context_call(struct context *context, void (*run)(struct context *));
/* Loads the general registers and a GS base, unless the current fiber needs attention. */
_Noreturn void context_enter(struct context *context, uintptr_t gs);
/* Resumes through the kernel, which also installs the context's mask and alternate stack. */
_Noreturn void context_sigreturn(struct context *context);

/*
 * Saves `context` and `info` in a signal frame between `bottom` and `top`, and makes `context`
 * enter `handler`. Returns false if the frame does not fit or cannot be written.
 */
bool signal_frame_push(struct context *context, const siginfo_t *info, uintptr_t handler,
		       uintptr_t restorer, uintptr_t bottom, uintptr_t top);
/* Replaces `context` by the frame at its stack pointer. Returns false if that is damaged. */
bool signal_frame_pop(struct context *context);

#pragma GCC visibility pop
#endif
