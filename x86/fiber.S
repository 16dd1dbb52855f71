/* The context switch. See fiber.h. */
#include "x86/asm.h"

#define X87_EXCEPTION_FLAGS 0x3f

/* Stores the environment in a switch frame, and leaves it in r8d (MXCSR), r9d (x87), r10d (PKRU). */
.macro READ_ENVIRONMENT frame
	stmxcsr SWITCH_MXCSR(\frame)
	fnstcw SWITCH_X87(\frame)
	fnstsw %ax
	and $X87_EXCEPTION_FLAGS, %eax
	shl $16, %eax
	movzwl SWITCH_X87(\frame), %r9d
	or %eax, %r9d
	mov %r9d, SWITCH_X87(\frame)
	mov SWITCH_MXCSR(\frame), %r8d
	xor %eax, %eax
	cmpb $0, fiber_has_pkru(%rip)
	je 1f
	xor %ecx, %ecx
	rdpkru
1:	mov %eax, SWITCH_PKRU(\frame)
	mov %eax, %r10d
.endm

.macro SAVE_FIBER
	.irp reg, rbp, rbx, r12, r13, r14, r15
	push %\reg
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset \reg, 0
	.endr
	sub $SWITCH_CALLEE_SAVED, %rsp
	.cfi_adjust_cfa_offset SWITCH_CALLEE_SAVED
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movups %xmm\n, SWITCH_XMM + 16 * \n(%rsp)
	.endr
	READ_ENVIRONMENT %rsp
	rdfsbase %rax
	mov %rax, FIBER_FS(%rdi)
	mov %rsp, FIBER_SP(%rdi)
.endm

FUNCTION fiber_switch
	/* Stacks all compete for the same cache sets: fetch its frames while we save ours. */
	mov FIBER_SP(%rsi), %rax
	.irp line, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	prefetcht0 64 * \line(%rax)
	.endr
	SAVE_FIBER
	mov FIBER_SP(%rsi), %rsp
	movb $0, FIBER_ON_CPU(%rdi) /* release; partner: the wait for on_cpu before a switch */
.Lrestore:
	mov %rsi, GS(LOCAL_FIBER)
	mov FIBER_FS(%rsi), %rax
	wrfsbase %rax
	xor SWITCH_MXCSR(%rsp), %r8d
	xor SWITCH_X87(%rsp), %r9d
	xor SWITCH_PKRU(%rsp), %r10d
	or %r9d, %r8d
	or %r10d, %r8d
	jnz .Lother_environment
.Lregisters:
	.cfi_remember_state
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movups SWITCH_XMM + 16 * \n(%rsp), %xmm\n
	.endr
	add $SWITCH_CALLEE_SAVED, %rsp
	.cfi_adjust_cfa_offset -SWITCH_CALLEE_SAVED
	.irp reg, r15, r14, r13, r12, rbx, rbp
	pop %\reg
	.cfi_adjust_cfa_offset -8
	.cfi_restore \reg
	.endr
	ret
	.cfi_restore_state
.Lother_environment:
	ldmxcsr SWITCH_MXCSR(%rsp)
	test %r9d, %r9d
	jz 1f
	fnstenv -32(%rsp)
	mov SWITCH_X87(%rsp), %eax
	mov %ax, -32(%rsp) /* control word */
	shr $16, %eax
	mov %al, -28(%rsp) /* low byte of the status word */
	fldenv -32(%rsp)
1:	test %r10d, %r10d
	jz .Lregisters
	mov SWITCH_PKRU(%rsp), %eax
	xor %ecx, %ecx
	xor %edx, %edx
	wrpkru
	jmp .Lregisters
END fiber_switch

FUNCTION fiber_suspend
	SAVE_FIBER
	mov GS(LOCAL_STACK_TOP), %rsp
	.cfi_undefined rip
	movq $0, GS(LOCAL_FIBER)
	movb $0, FIBER_ON_CPU(%rdi)
	xor %ebp, %ebp
	call *%rsi
	ud2
END fiber_suspend

FUNCTION fiber_resume
	mov %rdi, %rsi
	lea -SWITCH_SIZE(%rsp), %rdi
	mov %rdi, %rsp
	.cfi_undefined rip
	READ_ENVIRONMENT %rdi
	mov FIBER_SP(%rsi), %rsp
	jmp .Lrestore
END fiber_resume

/* Builds what the gate and a switch would have left below `stack`, had the fiber made the call. */
FUNCTION fiber_prepare
	lea -(RED_ZONE + REGS_SIZE)(%rdx), %r11
	.set .Lat, 0
	.rept REGS_SIZE / 8
	mov .Lat(%rsi), %rax
	mov %rax, .Lat(%r11)
	.set .Lat, .Lat + 8
	.endr
	movq $0, REGS_RAX(%r11)
	mov %rdx, REGS_RSP(%r11)
	lea -SWITCH_SIZE(%r11), %rsi
	mov %rsi, FIBER_SP(%rdi)
	mov %r11, SWITCH_CALLEE_SAVED + 32(%rsi) /* rbx */
	lea gate_return(%rip), %rax
	mov %rax, SWITCH_CALLEE_SAVED + 48(%rsi)
	READ_ENVIRONMENT %rsi
	ret
END fiber_prepare

FUNCTION call_on_stack
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset rbp, 0
	mov %rsp, %rbp
	.cfi_def_cfa_register rbp
	mov %rdi, %rax
	mov %rsi, %rdi
	mov %rdx, %rsp
	call *%rax
	leave
	.cfi_def_cfa rsp, 8
	.cfi_restore rbp
	ret
END call_on_stack

FUNCTION jump_to_stack
	mov %rdi, %rax
	mov %rsi, %rdi
	lea -8(%rdx), %rsp
	.cfi_undefined rip
	movq $0, (%rsp)
	xor %ebp, %ebp
	jmp *%rax
END jump_to_stack

	.bss
LABEL fiber_has_pkru
	.byte 0
