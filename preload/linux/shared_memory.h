/*
 * Which addresses other processes may share.
 *
 * A futex operation without the private flag belongs to the kernel if its word is in a shared
 * mapping, and to the futex table otherwise; pthread_join makes such operations all the time. "May"
 * errs on the safe side: the kernel can serve any futex, at the price of a kernel thread per
 * waiter.
 */
#ifndef MN_PRELOAD_LINUX_SHARED_MEMORY_H
#define MN_PRELOAD_LINUX_SHARED_MEMORY_H

#include "core/base.h"

void shared_memory_init(void);
void shared_memory_mark(uintptr_t start, size_t size, bool shared);
/* Takes no lock, so the program's side of the gate may ask too. */
bool memory_may_be_shared(const void *address);

#endif
