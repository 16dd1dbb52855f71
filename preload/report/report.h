/* What the runtime tells the stats file and the trace. */
#ifndef MN_PRELOAD_REPORT_REPORT_H
#define MN_PRELOAD_REPORT_REPORT_H

#include <stdint.h>

/* At load, with the options read. Must cost nothing when neither file is asked for. */
void report_init(void);
/* M:N has started, perhaps again after a fork. Called by the leader, on its own stack. */
void report_start(void);
/* runtime.obstacle has made a thread native. No worker exists; libc may be used. */
void report_fallback(void);
/* The process is about to exit, exec or die by a signal. Called by any worker, on a large stack. */
void report_finish(void);
/* The program is about to change its root directory, or mount namespace. */
void report_root_changes(void);
/* Every thread is about to take this effective user id, or keep its own if that is -1. */
void report_user_changes(uint32_t user);
/* A seccomp filter is about to reach every kernel thread: ours must end. Returns once they have. */
void report_stop(void);
/* In the child of a fork, where only the calling kernel thread exists. */
void report_forget(void);

#endif
