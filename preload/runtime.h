/* Whether this process runs M:N, and the steps between native and M:N. */
#ifndef MN_PRELOAD_RUNTIME_H
#define MN_PRELOAD_RUNTIME_H

#include "core/base.h"

struct runtime {
	_Atomic bool active;
	bool hooked;	      /* libc's clone sites lead to the gate */
	uint32_t activations; /* more than one only after a fork */
	const char *obstacle; /* why M:N cannot start, once that is known */
	bool fell_back;	      /* a thread was created natively because of it */
};

extern INTERNAL struct runtime runtime;

/* The program is about to get a native thread: says why, once, or exits if that is forbidden. */
void runtime_fall_back(void);
/* In the child of a fork, which is native until it starts a thread. */
void runtime_forget(bool own_descriptor_table);

#endif
