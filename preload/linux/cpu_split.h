/*
 * A thread's user and system time. The scheduler knows only their sum, so what a thread has used
 * since it was last asked about is divided as the whole process's was over that time. Both parts
 * therefore only grow. The notes for that are kept apart, as few threads are ever asked about.
 */
#ifndef MN_PRELOAD_LINUX_CPU_SPLIT_H
#define MN_PRELOAD_LINUX_CPU_SPLIT_H

#include "core/thread.h"

struct cpu_split {
	int64_t user_us, system_us;
};

void cpu_splits_init(void);
/* Under tasks_lock. */
struct cpu_split cpu_split_of(struct thread *thread);

#endif
