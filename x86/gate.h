/*
 * The gate: where a rewritten syscall site enters the runtime.
 *
 * It runs on the thread's own stack, below the red zone, and leaves by a plain jump. Anything more,
 * such as a signal to deliver, takes a whole context (x86/context.h). A kernel thread that is no
 * worker is sent back to the site, whose syscall instruction is never overwritten.
 */
#ifndef MN_X86_GATE_H
#define MN_X86_GATE_H

#include "x86/context.h"

#pragma GCC visibility push(hidden)

extern const char gate_enter[], gate_exit[], gate_exit_jump[], gate_exit_slow[], gate_end[];
extern const char context_exit[], context_abort[], context_exit_end[];
extern const char handler_return[], kernel_return[];
/* The library, up to its one syscall instruction that stands for the program's. */
extern const char __ehdr_start[], __start_mn_trapped[];

/* The assembly calls these; preload/ defines them. */
void gate_serve(struct regs *regs, unsigned site_flags);
/* Returns whether the caller has become a worker. */
bool gate_first_clone(struct regs *regs);
_Noreturn void gate_leave_slowly(struct regs *regs);
/* context_enter() was called off, as the thread needs attention after all. */
_Noreturn void gate_leave_again(struct context *context);

static inline bool pc_within(long pc, const char *begin, const char *end)
{
	return (uintptr_t)pc - (uintptr_t)begin < (uintptr_t)(end - begin);
}

#pragma GCC visibility pop
#endif
