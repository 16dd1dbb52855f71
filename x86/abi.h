/* Offsets and sizes shared with the assembly. Each C structure asserts its own. */
#ifndef MN_X86_ABI_H
#define MN_X86_ABI_H

/* struct regs: the kernel's order in a signal frame. */
#define REGS_R8 0
#define REGS_R9 8
#define REGS_R10 16
#define REGS_R11 24
#define REGS_R12 32
#define REGS_R13 40
#define REGS_R14 48
#define REGS_R15 56
#define REGS_RDI 64
#define REGS_RSI 72
#define REGS_RBP 80
#define REGS_RBX 88
#define REGS_RDX 96
#define REGS_RAX 104
#define REGS_RCX 112
#define REGS_RSP 120
#define REGS_RIP 128
#define REGS_FLAGS 136
#define REGS_SIZE 144
#define CONTEXT_REGS 40

#define RED_ZONE 128
#define SYSCALL_LENGTH 2

/* The most that a call uses of its thread's stack. With less room it takes the trap instead. */
#define GATE_STACK_NEED 1792
/* Set in r11 by a stub whose site may have more than xmm0-15 live. */
#define GATE_WIDE 0x100

/*
 * A worker's GS base is its page-aligned struct cpu_local plus this odd number. No program picks
 * such a base, so the gate can tell a worker from any other kernel thread without a memory access.
 */
#define GS_TAG 0x5a7
#define GS_TAG_MASK 0xfff
#define LOCAL_SELF 0
#define LOCAL_FIBER 8
#define LOCAL_STACK_TOP 16
#define LOCAL_IN_PROGRAM 24

#define FIBER_SP 0
#define FIBER_FS 8
#define FIBER_ATTENTION 16
#define FIBER_ON_CPU 20

/* What a switch leaves at a fiber's saved stack pointer. */
#define SWITCH_FP 0
#define SWITCH_PKRU 8
#define SWITCH_CALLEE_SAVED 16 /* r15, r14, r13, r12, rbx, rbp, return address */
#define SWITCH_SIZE 72

/* The attention bit that keeps an interruptible call from starting. */
#define ATTENTION_INTERRUPT_BIT 1

/* The kernel's private results, which never reach a program. */
#define ERESTARTSYS 512	   /* restart, unless a handler without SA_RESTART runs */
#define ERESTARTNOINTR 513 /* always restart */
#define ERESTARTNOHAND 514 /* restart, unless a handler runs */

#endif
