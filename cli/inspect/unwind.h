/*
 * Unwinding in another process, from registers that we supply. libunwind reads the unwind tables
 * from that process's memory, so it needs no file but to find them.
 */
#ifndef MN_CLI_INSPECT_UNWIND_H
#define MN_CLI_INSPECT_UNWIND_H

#include "cli/inspect/target.h"

enum { MAX_FRAMES = 256 };

struct backtrace {
	unsigned depth; /* MAX_FRAMES means that there may be more */
	uintptr_t pc[MAX_FRAMES];
};

struct unwinder *unwinder_new(struct target *target);
void unwinder_free(struct unwinder *unwinder);

void unwind(struct unwinder *unwinder, const struct regs *regs, struct backtrace *backtrace);
/* From what a switch left at `sp`. */
void unwind_switched(struct unwinder *unwinder, uintptr_t sp, struct backtrace *backtrace);

#endif
