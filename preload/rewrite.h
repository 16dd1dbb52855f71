/*
 * Rewriting: which syscall sites become jumps to the gate, and when.
 *
 * At load, only libc's clone sites do. Once threads run, Syscall User Dispatch catches every other
 * call, and a site is rewritten after it has trapped a few times. Decoding all of libc up front
 * would cost every threaded program milliseconds, for sites that it mostly never uses.
 */
#ifndef MN_PRELOAD_REWRITE_H
#define MN_PRELOAD_REWRITE_H

#include "core/lock.h"

/* Held while code is half written, so a fork takes it too. */
extern INTERNAL struct lock rewrite_lock;

/* Both return why rewriting is impossible, or NULL. */
const char *rewrite_clone_sites(void);
const char *rewrite_obstacle(void);

/* These two use vector registers and several pages of stack. */
void rewrite_note_trap(uint8_t *syscall);
void rewrite_all_of_libc(void);

struct detour {
	void **function; /* of libc's. It is changed to lead to the original behaviour. */
	const void *target;
};

/* Only once, and while there is one thread. Returns whether all have been installed. */
bool rewrite_entries(const struct detour *detours, size_t count);

/* Whether `pc` is between a patch and the gate. */
bool rewrite_is_on_the_way(uintptr_t pc);

#endif
