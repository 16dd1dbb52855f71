/*
 * The stack pool keeps the mappings of dead threads for new ones, guard page and all.
 *
 * A stack is an ordinary mapping of the size asked for. Its guard is a marker in the page table
 * where the kernel has those, so that neighbours merge into one VMA and a million stacks fit.
 */
#ifndef MN_CORE_STACK_POOL_H
#define MN_CORE_STACK_POOL_H

#include "core/cache.h"

struct stack_usage {
	_Atomic size_t count, bytes; /* mapped through the pool, in use or not */
};

extern INTERNAL struct stack_usage stack_usage;

void stack_pool_init(bool enabled);
/* Unmaps every idle stack and keeps no more. */
void stack_pool_disable(void);
/* Moves the processors' idle stacks to the depots, where they can age. */
void stack_pool_empty_magazines(void);
/* For the monitor only. */
bool stack_pool_visit_depots(depot_visit_fn *visit);

/* A writable stack whose top `zeroed` bytes are zero, or NULL if the pool cannot serve it. */
char *stack_take(size_t size, size_t zeroed);
/* Makes exactly the lowest `guard` bytes of a stack just taken inaccessible. 0 or -errno. */
long stack_set_guard(char *base, size_t size, size_t guard, bool by_marker);
/* Returns false if this is not exactly a stack of the pool's. */
bool stack_give(char *base, size_t size);
/* If a pooled stack holds `address`, makes it a plain mapping that the pool knows nothing of. */
void stack_disown(char *address);

#endif
