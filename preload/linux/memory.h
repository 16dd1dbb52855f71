#ifndef MN_PRELOAD_LINUX_MEMORY_H
#define MN_PRELOAD_LINUX_MEMORY_H

#include "preload/linux/task.h"

/* `locks_memory` if the process has locked any, in which case stacks are not pooled. */
void memory_init(bool locks_memory);
/* The creator is about to start a thread, whose control block is at `tcb`. */
void memory_stack_in_use(struct task *creator, uintptr_t tcb);
/* Before anyone may reuse its stack. */
void memory_thread_ended(struct task *task);

#endif
