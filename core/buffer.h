/*
 * Buffers: room for what must not go on a thread's stack, which may be nearly full, nor on a
 * worker's, because it lasts across a switch. One holds a context and a stack to serve it on.
 */
#ifndef MN_CORE_BUFFER_H
#define MN_CORE_BUFFER_H

#include "core/cache.h"

enum { BUFFER_SIZE = 48 << 10 };

void buffers_init(void);
/* Page-aligned, or NULL if memory is short. */
void *buffer_take(void);
void buffer_give(void *buffer);
bool buffers_visit_depot(depot_visit_fn *visit);

#endif
