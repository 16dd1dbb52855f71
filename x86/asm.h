/* Macros for the assembly files. */
/* clang-format off */
#include "x86/abi.h"

#define GS(field) %gs:(field - GS_TAG)

.macro LABEL name
	.globl \name
	.hidden \name
\name:
.endm

.macro FUNCTION name
	.p2align 4
	.type \name, @function
	LABEL \name
	.cfi_startproc
.endm

.macro END name
	.cfi_endproc
	.size \name, . - \name
.endm

/* Unwind rules: the caller's registers are a struct regs at `at` bytes from DWARF register `base`. */
.macro CFI_SAVED_AT column, base, at
	.cfi_escape 0x10, \column, 3, 0x70 + \base, ((\at) & 0x7f) | 0x80, (\at) >> 7
.endm

.macro CFI_REGS_AT base, at
	.cfi_escape 0x0f, 4, 0x70 + \base, ((\at + REGS_RSP) & 0x7f) | 0x80, (\at + REGS_RSP) >> 7, 0x06
	CFI_SAVED_AT 0, \base, (\at+REGS_RAX)
	CFI_SAVED_AT 1, \base, (\at+REGS_RDX)
	CFI_SAVED_AT 2, \base, (\at+REGS_RCX)
	CFI_SAVED_AT 3, \base, (\at+REGS_RBX)
	CFI_SAVED_AT 4, \base, (\at+REGS_RSI)
	CFI_SAVED_AT 5, \base, (\at+REGS_RDI)
	CFI_SAVED_AT 6, \base, (\at+REGS_RBP)
	CFI_SAVED_AT 7, \base, (\at+REGS_RSP)
	CFI_SAVED_AT 8, \base, (\at+REGS_R8)
	CFI_SAVED_AT 9, \base, (\at+REGS_R9)
	CFI_SAVED_AT 10, \base, (\at+REGS_R10)
	CFI_SAVED_AT 11, \base, (\at+REGS_R11)
	CFI_SAVED_AT 12, \base, (\at+REGS_R12)
	CFI_SAVED_AT 13, \base, (\at+REGS_R13)
	CFI_SAVED_AT 14, \base, (\at+REGS_R14)
	CFI_SAVED_AT 15, \base, (\at+REGS_R15)
	CFI_SAVED_AT 16, \base, (\at+REGS_RIP)
.endm

#define DWARF_RBX 3
#define DWARF_RSP 7

	.section .note.GNU-stack, "", @progbits
	.text
