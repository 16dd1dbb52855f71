/*
 * Fibers: the machine state of a user-level thread, and the switch between two.
 *
 * A switch keeps the callee-saved registers, the floating-point environment, PKRU and the FS base.
 * Inside what the program believes to be a syscall instruction, vector registers may be live too.
 * Saving all of them would cost more than the rest of a switch, so each call says which to keep.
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

enum live_vectors { LIVE_XMM, LIVE_ALL /* x86/xstate.h serves these */, LIVE_NONE };

struct fiber {
	void *sp;		    /* valid while !on_cpu */
	uintptr_t fs;		    /* valid while !on_cpu */
	_Atomic uint32_t attention; /* anyone sets; if not zero, the gate leaves the slow way */
	_Atomic bool on_cpu;	    /* the switch clears it once it has left the fiber's stack */
	uint8_t live;		    /* enum live_vectors, of the current call */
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

struct environment {
	uint64_t fp; /* MXCSR; above it the x87 control word, and the x87 exception flags */
	uint64_t pkru;
};

/* Slow instructions, which cost least between a locked one and rdtsc, where they overlap. */
static inline struct environment environment_read(void)
{
	enum { X87_EXCEPTION_FLAGS = 0x3f };
	uint32_t mxcsr, pkru = 0;
	uint16_t control, status;

	__asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
			 : "=m"(mxcsr), "=m"(control), "=a"(status));
	if (fiber_has_pkru)
		__asm__ volatile("rdpkru" : "=a"(pkru) : "c"(0) : "rdx");
	return (struct environment){mxcsr | (uint64_t)control << 32 |
					    (uint64_t)(status & X87_EXCEPTION_FLAGS) << 48,
				    pkru};
}

struct xmm {
	_Alignas(16) char registers[16][16];
};

#define EACH_XMM(instruction) \
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" instruction "\n.endr"

static inline void xmm_save(struct xmm *saved)
{
	__asm__ volatile(EACH_XMM("movups %%xmm\\n, 16 * \\n(%1)") : "=m"(*saved) : "r"(saved));
}

static inline void xmm_restore(const struct xmm *saved)
{
	__asm__ volatile(EACH_XMM("movups 16 * \\n(%1), %%xmm\\n") : : "m"(*saved), "r"(saved));
}

/* In each of these, `current` is the caller's environment. */
/* Makes a fiber leave the gate with `regs`. */
void fiber_prepare(struct fiber *fiber, const struct regs *regs, struct environment current,
		   uintptr_t stack);
void fiber_switch(struct fiber *from, struct fiber *to, struct environment current);
/* Saves `from`, then calls `run`, which never returns, on the kernel thread's own stack. */
void fiber_suspend(struct fiber *from, void (*run)(void), struct environment current);
_Noreturn void fiber_resume(struct fiber *to, struct environment current);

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

/* One instruction, so that a preemption cannot move the caller half-way through. */
static inline void local_set_in_program(bool value)
{
	__asm__ volatile("movb %b0, %%gs:%c1"
			 :
			 : "iq"(value), "i"(LOCAL_IN_PROGRAM - GS_TAG)
			 : "memory");
}

static inline char *stack_pointer(void)
{
	char *sp;

	__asm__ volatile("mov %%rsp, %0" : "=r"(sp));
	return sp;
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

static inline void fiber_prefetch_pages(const struct fiber *fiber)
{
	__builtin_prefetch(*(void *const volatile *)&fiber->sp);
	__builtin_prefetch((const char *)*(const volatile uintptr_t *)&fiber->fs);
}

/* Starts to fetch what a fiber touches first: its innermost frames and libc's descriptor. */
static inline void fiber_prefetch(const struct fiber *fiber)
{
	enum { LINE = 64, FRAME_LINES = 20, CANCEL_STATE_AT = 0x308 };
	const char *frames = *(void *const volatile *)&fiber->sp;
	const char *descriptor = (const char *)*(const volatile uintptr_t *)&fiber->fs;

	__builtin_prefetch(descriptor);
	__builtin_prefetch(descriptor + CANCEL_STATE_AT);
	for (int line = 0; line < FRAME_LINES; line++)
		__builtin_prefetch(frames + line * LINE);
}

/* Stacks all compete for the same cache sets: fetch the frames while the switch is under way. */
static inline void fiber_prefetch_now(const struct fiber *fiber)
{
	__asm__ volatile(".irp line, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\n"
			 "prefetcht0 64 * \\line(%0)\n.endr"
			 :
			 : "r"(fiber->sp));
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
