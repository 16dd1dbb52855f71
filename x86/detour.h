/*
 * Detours: sending every caller of a function elsewhere, while the original stays callable.
 *
 * The function's first instructions give way to a jump. A trampoline runs copies of them and goes
 * on in the function. Several instructions change, so no other thread may be running.
 */
#ifndef MN_X86_DETOUR_H
#define MN_X86_DETOUR_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { TRAMPOLINE_SIZE = 32 };

/* Both must be writable. Returns false, and changes nothing, if the code does not allow it. */
bool detour_install(uint8_t *function, const uint8_t *end, uint8_t *trampoline, const void *target);

/* Exports `name`, of up to three arguments. It calls `choose`, and jumps to what that returns. */
#define JUMP_TO_RESULT_OF(choose, name) \
	__asm__(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" \
		".cfi_startproc\n" \
		".irp reg, rdi, rsi, rdx\npush %\\reg\n.cfi_adjust_cfa_offset 8\n.endr\n" \
		"call " #choose "\n" \
		".irp reg, rdx, rsi, rdi\npop %\\reg\n.cfi_adjust_cfa_offset -8\n.endr\n" \
		"jmp *%rax\n.cfi_endproc\n.size " #name ", . - " #name "\n.popsection")

#pragma GCC visibility pop
#endif
