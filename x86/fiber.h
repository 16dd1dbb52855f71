/*
 * Fibers: the machine state of a user-level thread, and the switch between two.
 *
 * A switch happens inside what the program believes to be a syscall instruction, so besides the
 * callee-saved registers it keeps xmm0-15, the floating-point environment, PKRU and the FS base.
 * Saving every vector register would cost more than the rest of a switch; the few sites that need
 * it say so, and x86/xstate.h serves them.
 */
#ifndef MN_X86_FIBER_H
#define MN_X86_FIBER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "x86/abi.h"

#pragma GCC visibility push(hidden)

struct regs {
	long r8, r9, r10, r11, r12, r13, r14, r15;
	long rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip, flags;
};

struct fiber {
	void *sp;		    /* valid while !on_cpu */
	uintptr_t fs;		    /* valid while !on_cpu */
	_Atomic uint32_t attention; /* anyone sets; if not zero, the gate leaves the slow way */
	_Atomic bool on_cpu;	    /* the switch clears it once it has left the fiber's stack */
	bool wide;		    /* the current call must keep all extended state */
};

/* What the assembly knows of a kernel thread. Only that thread writes it. */
struct cpu_local {
	struct cpu_local *self;
	_Atomic(struct fiber *) fiber; /* NULL while on the kernel thread's own stack */
	char *stack_top;
	_Atomic char in_program; /* doubles as the Syscall User Dispatch selector */
};

_Static_assert(sizeof(struct regs) == REGS_SIZE && offsetof(struct regs, rax) == REGS_RAX, "abi.h");
_Static_assert(offsetof(struct fiber, attention) == FIBER_ATTENTION, "abi.h");
_Static_assert(offsetof(struct fiber, on_cpu) == FIBER_ON_CPU, "abi.h");
_Static_assert(offsetof(struct cpu_local, stack_top) == LOCAL_STACK_TOP, "abi.h");
_Static_assert(offsetof(struct cpu_local, in_program) == LOCAL_IN_PROGRAM, "abi.h");

extern bool fiber_has_pkru;

/* Makes a fiber leave the gate with `regs` and the caller's floating-point environment. */
void fiber_prepare(struct fiber *fiber, const struct regs *regs, uintptr_t stack);
void fiber_switch(struct fiber *from, struct fiber *to);
/* Saves `from`, then calls `run`, which never returns, on the kernel thread's own stack. */
void fiber_suspend(struct fiber *from, void (*run)(void));
_Noreturn void fiber_resume(struct fiber *to);

/* Calls `run` on another stack. Backtraces continue on the first. */
long call_on_stack(long (*run)(void *), void *argument, void *stack_top);

_Noreturn void jump_to_stack(void (*run)(void *), void *argument, void *stack_top);

/* Volatile, because a switch may move the caller to another kernel thread. */
static inline void *local_pointer(long offset)
{
	void *value;

	__asm__ volatile("mov %%gs:(%1), %0" : "=r"(value) : "r"(offset - GS_TAG));
	return value;
}

static inline uintptr_t gs_read(void)
{
	uintptr_t base;

	__asm__ volatile("rdgsbase %0" : "=r"(base));
	return base;
}

static inline void gs_write(uintptr_t base)
{
	__asm__ volatile("wrgsbase %0" : : "r"(base) : "memory");
}

static inline uintptr_t gs_of(const struct cpu_local *local)
{
	return (uintptr_t)local + GS_TAG;
}

static inline uintptr_t fs_read(void)
{
	uintptr_t base;

	__asm__ volatile("rdfsbase %0" : "=r"(base));
	return base;
}

/* Starts to fetch what a fiber touches first: its innermost frames, and libc's thread descriptor.
 */
static inline void fiber_prefetch(const struct fiber *fiber)
{
	enum { LINE = 64, FRAME_LINES = 16, CANCEL_STATE_AT = 0x308 };
	const char *frames = *(void *const volatile *)&fiber->sp;
	const char *descriptor = (const char *)*(const volatile uintptr_t *)&fiber->fs;

	__builtin_prefetch(descriptor, 0, 2);
	__builtin_prefetch(descriptor + CANCEL_STATE_AT, 1, 2);
	for (int line = 0; line < FRAME_LINES; line++)
		__builtin_prefetch(frames + line * LINE, 1, 2);
}

static inline void cpu_pause(void)
{
	__asm__ volatile("pause" ::: "memory");
}

/* Orders earlier stores before later loads, at a fraction of the cost of mfence. */
static inline void full_fence(void)
{
	__asm__ volatile("lock orl $0, (%%rsp)" ::: "memory", "cc");
}

#pragma GCC visibility pop
#endif
