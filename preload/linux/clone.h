/* Starting and ending threads, and starting processes. */
#ifndef MN_PRELOAD_LINUX_CLONE_H
#define MN_PRELOAD_LINUX_CLONE_H

#include "preload/linux/task.h"

/* What clone, clone3, fork and vfork ask for. */
struct clone_request {
	uint64_t flags;
	uintptr_t stack; /* the child's stack pointer, or 0 for the parent's */
	uintptr_t tls;
	int32_t *parent_tid, *child_tid;
};

void clone_init(void);
/* Returns false if the kernel would refuse the arguments. */
bool clone_parse(const struct call *call, struct clone_request *request);
bool clone_makes_thread(const struct regs *regs);
finish_fn clone_process;

/* Ends a thread whose kernel thread is gone. */
void task_was_killed(struct task *task, int status);
/* Releases the locks that a worker held if it died in fork. */
void fork_was_killed(struct worker *worker);
/* Pins every thread, now and to come, and ends the pool. Returns 0 or -errno. */
long pin_everyone(void);

#endif
