/* The context switch. See fiber.h. A struct environment arrives in rdx and rcx. */
#include "x86/asm.h"

.macro SAVE_FIBER
	.irp reg, rbp, rbx, r12, r13, r14, r15
	push %\reg
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset \reg, 0
	.endr
	push %rcx
	.cfi_adjust_cfa_offset 8
	push %rdx
	.cfi_adjust_cfa_offset 8
	rdfsbase %rax
	mov %rax, FIBER_FS(%rdi)
	mov %rsp, FIBER_SP(%rdi)
.endm

FUNCTION fiber_switch
	SAVE_FIBER
	mov FIBER_SP(%rsi), %rsp
	movb $0, FIBER_ON_CPU(%rdi) /* release; partner: the wait for on_cpu before a switch */
.Lrestore:
	mov %rsi, GS(LOCAL_FIBER)
	mov FIBER_FS(%rsi), %rax
	wrfsbase %rax
	xor SWITCH_FP(%rsp), %rdx
	xor SWITCH_PKRU(%rsp), %rcx
	mov %rdx, %rax
	or %rcx, %rax
	jnz .Lother_environment
.Lregisters:
	.cfi_remember_state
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
	ldmxcsr SWITCH_FP(%rsp)
	shr $32, %rdx
	jz 1f
	fnstenv -32(%rsp)
	mov SWITCH_FP + 4(%rsp), %eax
	mov %ax, -32(%rsp) /* control word */
	shr $16, %eax
	mov %al, -28(%rsp) /* low byte of the status word */
	fldenv -32(%rsp)
1:	test %rcx, %rcx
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
	.cfi_undefined rip
	mov %rdx, %rcx
	mov %rsi, %rdx
	mov %rdi, %rsi
	mov FIBER_SP(%rsi), %rsp
	jmp .Lrestore
END fiber_resume

/* Builds what the gate and a switch would have left below `stack`, had the fiber made the call. */
FUNCTION fiber_prepare
	lea -(RED_ZONE + REGS_SIZE)(%r8), %r11
	.set .Lat, 0
	.rept REGS_SIZE / 8
	mov .Lat(%rsi), %rax
	mov %rax, .Lat(%r11)
	.set .Lat, .Lat + 8
	.endr
	movq $0, REGS_RAX(%r11)
	mov %r8, REGS_RSP(%r11)
	lea -SWITCH_SIZE(%r11), %rsi
	mov %rsi, FIBER_SP(%rdi)
	mov %rdx, SWITCH_FP(%rsi)
	mov %rcx, SWITCH_PKRU(%rsi)
	mov %r11, SWITCH_CALLEE_SAVED + 32(%rsi) /* rbx */
	lea gate_return(%rip), %rax
	mov %rax, SWITCH_CALLEE_SAVED + 48(%rsi)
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
