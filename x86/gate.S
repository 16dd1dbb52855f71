/* The ways into the runtime and out of it. See gate.h. */
#include "x86/asm.h"
#include <asm/unistd.h>

#define FRAME (REGS_SIZE + RED_ZONE)
#define DIRECTION_FLAG 0x400
#define OVERFLOW_BIT 11
#define PAGE_OFFSETS 0xfff

.macro EACH_PRESERVED op
	\op r8, REGS_R8
	\op r9, REGS_R9
	\op r10, REGS_R10
	\op r12, REGS_R12
	\op r13, REGS_R13
	\op r14, REGS_R14
	\op r15, REGS_R15
	\op rdi, REGS_RDI
	\op rsi, REGS_RSI
	\op rbp, REGS_RBP
	\op rbx, REGS_RBX
	\op rdx, REGS_RDX
	\op rax, REGS_RAX
.endm
.macro STORE reg, at
	mov %\reg, \at(%rsp)
.endm
.macro LOAD reg, at
	mov \at(%rsp), %\reg
.endm

/* Entered by a jump, with the address after the site's syscall instruction in rcx. */
FUNCTION gate_enter
	.cfi_def_cfa rsp, 0
	.cfi_register rip, rcx
	mov -FRAME(%rsp), %r11b /* a fault here sends the call back to its site */
	lea -RED_ZONE(%rsp), %rsp
	.cfi_def_cfa_offset RED_ZONE
	pushfq
	.cfi_adjust_cfa_offset 8
	sub $REGS_FLAGS, %rsp
	.cfi_def_cfa_offset FRAME
	EACH_PRESERVED STORE
	mov %rcx, REGS_RIP(%rsp)
	lea FRAME(%rsp), %rax
	mov %rax, REGS_RSP(%rsp)
	CFI_REGS_AT DWARF_RSP, 0
	mov %rsp, %rbx
	CFI_REGS_AT DWARF_RBX, 0
	and $-16, %rsp
	/* As stack_has_room() does: by the last byte of its page, the likeliest to be in the cache. */
	lea FRAME - GATE_STACK_NEED(%rbx), %rax
	or $PAGE_OFFSETS, %rax
	cmp %rbx, %rax
	jae 2f
1:	mov (%rax), %al
	.pushsection mn_fault_table, "a"
	.balign 4
	.long 1b - ., .Lback_to_site - .
	.popsection
2:	cld
	rdgsbase %rax
	and $GS_TAG_MASK, %eax
	cmp $GS_TAG, %eax
	jne .Lnot_on_worker
.Lon_worker:
	movb $0, GS(LOCAL_IN_PROGRAM)
	mov %rbx, %rdi
	mov %r11d, %esi
	call gate_serve
LABEL gate_return
	mov %rbx, %rsp
	CFI_REGS_AT DWARF_RSP, 0

	/* Up to gate_exit_jump the frame is intact, so a signal can start over at gate_exit_slow. */
LABEL gate_exit
	mov GS(LOCAL_FIBER), %rdi
	movb $1, GS(LOCAL_IN_PROGRAM)
	cmpl $0, FIBER_ATTENTION(%rdi)
	jne gate_exit_slow
	mov REGS_FLAGS(%rsp), %r11
	test $DIRECTION_FLAG, %r11d
	jnz gate_exit_slow
	bt $OVERFLOW_BIT, %r11d /* several times faster than popf */
	setc %al
	add $0x7f, %al
	mov REGS_FLAGS(%rsp), %ah
	sahf
	EACH_PRESERVED LOAD
	mov REGS_RIP(%rsp), %rcx
	lea FRAME(%rsp), %rsp
	.cfi_remember_state
	.cfi_def_cfa rsp, 0
	.cfi_register rip, rcx
	.irp reg, rbx, rbp, rsp, r12, r13, r14, r15
	.cfi_restore \reg
	.endr
LABEL gate_exit_jump
	jmp *%rcx
	.cfi_restore_state
LABEL gate_exit_slow
	movb $0, GS(LOCAL_IN_PROGRAM)
	mov %rsp, %rbx
	CFI_REGS_AT DWARF_RBX, 0
	and $-16, %rsp
	mov %rbx, %rdi
	call gate_leave_slowly
	ud2

.Lnot_on_worker:
	mov REGS_RAX(%rbx), %eax
	cmp $__NR_clone, %eax
	je 1f
	cmp $__NR_clone3, %eax
	jne .Lback_to_site
1:	mov %rbx, %rdi
	call gate_first_clone
	xor %r11d, %r11d
	test %al, %al
	jnz .Lon_worker
.Lback_to_site:
	mov %rbx, %rsp
	CFI_REGS_AT DWARF_RSP, 0
	EACH_PRESERVED LOAD
	mov REGS_RIP(%rsp), %rcx
	add $REGS_FLAGS, %rsp
	.cfi_def_cfa rsp, RED_ZONE + 8
	.cfi_register rip, rcx
	.irp reg, rbx, rbp, rsp, r12, r13, r14, r15
	.cfi_restore \reg
	.endr
	popfq
	.cfi_adjust_cfa_offset -8
	lea RED_ZONE(%rsp), %rsp
	.cfi_def_cfa_offset 0
	lea -SYSCALL_LENGTH(%rcx), %r11
	jmp *%r11
LABEL gate_end
END gate_enter

FUNCTION context_call
	.cfi_signal_frame
	.cfi_undefined rip
	mov %rdi, %rbx
	CFI_REGS_AT DWARF_RBX, CONTEXT_REGS
	lea -64(%rdi), %rsp
	and $-16, %rsp
	call *%rsi
	ud2
END context_call

FUNCTION context_enter
	.cfi_undefined rip
	mov %ss, %eax
	mov %cs, %ecx
	lea -40(%rdi), %rsp /* an iret frame, right below the context */
	mov %rax, 32(%rsp)
	mov CONTEXT_REGS + REGS_RSP(%rdi), %rax
	mov %rax, 24(%rsp)
	mov CONTEXT_REGS + REGS_FLAGS(%rdi), %rax
	mov %rax, 16(%rsp)
	mov %rcx, 8(%rsp)
	mov CONTEXT_REGS + REGS_RIP(%rdi), %rax
	mov %rax, (%rsp)
	mov GS(LOCAL_FIBER), %rax

	/* Up to context_abort the stack pointer stays put, so a signal can start over there. */
LABEL context_exit
	movb $1, GS(LOCAL_IN_PROGRAM)
	cmpl $0, FIBER_ATTENTION(%rax)
	jne context_abort
	rdgsbase %rax
	cmp %rax, %rsi
	je 1f
	wrgsbase %rsi
.macro LOAD_CONTEXT reg, at
	mov 40 + CONTEXT_REGS + \at(%rsp), %\reg
.endm
1:	EACH_PRESERVED LOAD_CONTEXT
	LOAD_CONTEXT rcx, REGS_RCX
	LOAD_CONTEXT r11, REGS_R11
	iretq
LABEL context_abort
	movb $0, GS(LOCAL_IN_PROGRAM)
LABEL context_exit_end
	lea 40(%rsp), %rdi
	lea gate_leave_again(%rip), %rsi
	jmp context_call
END context_enter

/* The linker puts this section after all our other code, which Syscall User Dispatch lets by. */
	.section mn_trapped, "ax", @progbits

/* Where the program's handlers return. Unwinders look one byte back, hence the nop. */
FUNCTION handler_return_frame
	.cfi_signal_frame
	CFI_REGS_AT DWARF_RSP, CONTEXT_REGS
	nop
LABEL handler_return
	mov $__NR_rt_sigreturn, %eax
	lea 1f(%rip), %rcx
	mov $0, %r11d
	jmp gate_enter
	syscall
1:	ud2
END handler_return_frame

	.text

FUNCTION context_sigreturn
	.cfi_undefined rip
	mov %rdi, %rsp
	jmp kernel_return
END context_sigreturn

/* Where the runtime's handlers return. */
FUNCTION kernel_return_frame
	.cfi_signal_frame
	CFI_REGS_AT DWARF_RSP, CONTEXT_REGS
	nop
LABEL kernel_return
	mov $__NR_rt_sigreturn, %rax
	syscall
	ud2
END kernel_return_frame
