/*
 * Syscall sites: how to divert one to the gate.
 *
 * Exactly one instruction is overwritten, never the syscall itself. It becomes a jump to a stub,
 * which runs copies of it and of those up to the syscall, and enters the gate; the gate returns to
 * the original code. So no branch target is damaged and no thread can be caught inside a patch, and
 * whatever reaches the syscall instruction by another path merely traps. An instruction too short
 * for the jump gets a short one, to a jump placed in alignment padding nearby. Failing that, the
 * jump overlaps the next instruction, whose bytes stay as they are and so fix the stub's address.
 */
#ifndef MN_X86_SITE_H
#define MN_X86_SITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { SITE_LOOK_BACK = 8, SITE_REACH = 160, STUB_LARGEST = SITE_LOOK_BACK * 15 + 32 };

struct site_instruction {
	uint8_t *at;
	uint8_t length;
	uint8_t displacement_at; /* of a rip-relative operand, or 0 */
};

/* What decoding has found around `syscall`. */
struct site {
	uint8_t *syscall;
	struct site_instruction before[SITE_LOOK_BACK]; /* those that can be moved, nearest last */
	size_t before_count;
	struct site_instruction pads[SITE_LOOK_BACK];
	size_t pad_count;
	bool trusted;  /* its loads and stores are not expected to fault */
	bool overlaps; /* the jump does */
	bool found;    /* it is an instruction of the function, not part of one */
	bool uses_vex; /* its function may keep more than xmm0-15 live */
	size_t first;  /* in `before`: the one to overwrite */
	const struct site_instruction *pad; /* if that is too short */
};

/* Call it for each function within SITE_REACH of the site. Uses libc and vector registers. */
void site_survey(struct site *site, uint8_t *function, const uint8_t *end);
/* Chooses what to overwrite. Returns false if nothing will do. */
bool site_plan(struct site *site);
/* Plans the next overlapping jump, if any. Returns the page that its stub must start, or NULL. */
uint8_t *site_plan_overlap(struct site *site);
/* Plans a site that is known to follow `mov $number, %eax`. */
void site_plan_simple(struct site *site, uint8_t *syscall);
/* Returns the stub's size, or 0 if something is out of its reach. */
size_t site_write_stub(const struct site *site, uint8_t *stub, unsigned flags);
/* The code must be writable. Other threads may be running it. */
void site_patch(const struct site *site, const uint8_t *stub);
/* Where the instruction at `pc` leads, if it is a jump such as a patch has; else 0. */
uintptr_t site_jump_target(uintptr_t pc);

#pragma GCC visibility pop
#endif
