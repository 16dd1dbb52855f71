/* See kernel_call.h. */
#include "x86/asm.h"

.macro LOAD_CALL
	mov (%rdi), %rax
	mov 16(%rdi), %rsi
	mov 24(%rdi), %rdx
	mov 32(%rdi), %r10
	mov 40(%rdi), %r8
	mov 48(%rdi), %r9
	mov 8(%rdi), %rdi
.endm

FUNCTION interruptible_call
	mov %rsi, %r11
	LOAD_CALL
	xor %ecx, %ecx /* syscall overwrites rcx, which tells a restart from a first attempt */
.Lcheck:
	testb $ATTENTION_INTERRUPT_BIT, (%r11)
	jnz 1f
	syscall
LABEL interruptible_call_made
	ret
1:	mov $-ERESTARTNOINTR, %rax
	ret
END interruptible_call

FUNCTION interruptible_call_abort
	mov REGS_RIP(%rdi), %rax
	lea .Lcheck(%rip), %rcx
	cmp %rcx, %rax
	jb 2f
	lea interruptible_call_made(%rip), %rcx
	cmp %rcx, %rax
	jae 2f
	mov %rcx, REGS_RIP(%rdi)
	movq $-ERESTARTNOINTR, REGS_RAX(%rdi)
	cmpq $0, REGS_RCX(%rdi)
	je 2f
	movq $-ERESTARTSYS, REGS_RAX(%rdi)
2:	ret
END interruptible_call_abort

FUNCTION clone_call
	.irp reg, r12, r13, r14
	push %\reg
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset \reg, 0
	.endr
	mov %rsi, %r12
	mov %rdx, %r13
	mov %rcx, %r14
	LOAD_CALL
	syscall
	test %rax, %rax
	jz 1f
	.irp reg, r14, r13, r12
	pop %\reg
	.cfi_adjust_cfa_offset -8
	.cfi_restore \reg
	.endr
	ret
1:	.cfi_undefined rip
	and $-16, %r14
	mov %r14, %rsp
	xor %ebp, %ebp
	mov %r13, %rdi
	call *%r12
	ud2
END clone_call

FUNCTION legacy_call
	.irp reg, rbx, rbp
	push %\reg
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset \reg, 0
	.endr
	mov REGS_RAX(%rdi), %rax
	mov REGS_RBX(%rdi), %rbx
	mov REGS_RCX(%rdi), %rcx
	mov REGS_RDX(%rdi), %rdx
	mov REGS_RSI(%rdi), %rsi
	mov REGS_RBP(%rdi), %rbp
	mov REGS_RDI(%rdi), %rdi
	int $0x80
	.irp reg, rbp, rbx
	pop %\reg
	.cfi_adjust_cfa_offset -8
	.cfi_restore \reg
	.endr
	ret
END legacy_call
