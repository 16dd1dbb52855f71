/*
 * Extended state: the x87, vector and other registers that XSAVE covers.
 *
 * Which components exist, and their size, is learnt from the kernel's signal frames. CPUID would
 * say so too, but it traps in a virtual machine and counts AMX tiles that a process may never use.
 */
#ifndef MN_X86_XSTATE_H
#define MN_X86_XSTATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { XSTATE_ALIGNMENT = 64, XSTATE_LARGEST = 12 << 10 };

/* The start of an XSAVE area in a signal frame. */
struct xstate {
	uint8_t x87_environment[24];
	uint32_t mxcsr, mxcsr_mask;
	uint8_t legacy_registers[432];
	uint32_t magic;
	uint32_t frame_size; /* area_size and a closing magic number */
	uint64_t features;
	uint32_t area_size;
	uint32_t padding[7];
	uint64_t in_use;
	uint64_t header_rest[7];
};

_Static_assert(offsetof(struct xstate, magic) == 464 && sizeof(struct xstate) == 576, "XSAVE");

/* Takes note of a frame that the kernel made. One must have been seen before anything below. */
void xstate_learn(const struct xstate *from_kernel);
bool xstate_is_learnt(void);
size_t xstate_size(void);
void xstate_save(struct xstate *area);
void xstate_restore(const struct xstate *area);
/* Makes `area` the state that a signal handler starts with. */
void xstate_reset(struct xstate *area);
/* Copies an area that the program may have edited. Returns false if it is damaged. */
bool xstate_import(struct xstate *area, const struct xstate *programs);

/* Empties the x87 register stack, as code at a function boundary expects. */
static inline void x87_empty(void)
{
	__asm__ volatile("emms");
}

#pragma GCC visibility pop
#endif
