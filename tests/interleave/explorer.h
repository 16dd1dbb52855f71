/*
 * The explorer runs a few simulated CPUs through every interleaving of their atomic operations,
 * under x86-TSO: a store that is not sequentially consistent waits in its CPU's buffer, and reaches
 * memory at any later moment.
 *
 * The code under test is compiled with -fsanitize=thread but linked with hooks.c instead of that
 * sanitizer's library, so the compiler reports every access, implicit atomic ones included.
 *
 * Plain accesses take effect at once and are never interrupted, which is exact for code without
 * data races. A loop that spins for ever is not reported; a wait that never ends is.
 */
#ifndef MN_TESTS_INTERLEAVE_EXPLORER_H
#define MN_TESTS_INTERLEAVE_EXPLORER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_CPUS = 5 };

struct scenario {
	const char *name;
	void (*set_up)(void);
	void (*cpus[MOST_CPUS])(void);
	/* Judges each state in which no CPU can go on. It must change nothing. */
	void (*at_rest)(void);
};

/* Each check defines them. A scenario without a name ends the list. */
extern const struct scenario scenarios[];

#define CHECK(condition) ((condition) ? (void)0 : violation(#condition))
_Noreturn void violation(const char *condition);

/* The calling CPU's position in `cpus`; 0 outside any. */
int cpu_index(void);
bool all_cpus_finished(void);
void cpu_fence(void);
void cpu_wait_while(const _Atomic uint32_t *word, uint32_t value);
/* Waits for 0 and exchanges it for 1. Failed attempts would only multiply the states. */
void cpu_take_lock(_Atomic uint32_t *held);
void cpu_release_lock(_Atomic uint32_t *held);
/* States that differ only here count as one. For statistics, which decide nothing. */
void ignore_memory(const void *start, size_t size);

/* For hooks.c. `pc` is where the code under test is. */
uint64_t memory_load(const void *at, size_t size, void *pc);
void memory_store(void *at, size_t size, uint64_t value);
/* Starts a locked instruction, and returns the old value. memory_write() completes it. */
uint64_t memory_lock(void *at, size_t size, void *pc);
void memory_write(void *at, size_t size, uint64_t value);
void memory_will_change(void *at, size_t size);

#endif
