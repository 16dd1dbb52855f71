/* Dispatch through the table of syscalls.def. */
#ifndef MN_PRELOAD_SYSCALL_TABLE_H
#define MN_PRELOAD_SYSCALL_TABLE_H

#include "preload/linux/task.h"

enum { SYSCALL_LIMIT = 512 };

/* Calls that need nothing but their function. NULL for the others. */
extern INTERNAL serve_fn *const syscall_shortcuts[SYSCALL_LIMIT];

long syscall_serve_with_checks(struct call *call);

/* Returns a result for the program, or one of the gate's. */
static inline long syscall_serve(struct call *call)
{
	serve_fn *serve =
		(unsigned long)call->nr < SYSCALL_LIMIT ? syscall_shortcuts[call->nr] : NULL;

	return serve ? serve(call) : syscall_serve_with_checks(call);
}

#endif
