/*
 * Threads that have made rdtsc fault, with PR_SET_TSC.
 *
 * Such a thread is pinned, but the scheduler and the vDSO read the counter on its home too. Each of
 * those reads is finished in the fault handler, which lifts the ban for a moment. We rejected
 * testing a flag before each read: every switch would pay for it.
 */
#ifndef MN_PRELOAD_LINUX_CYCLE_COUNTER_H
#define MN_PRELOAD_LINUX_CYCLE_COUNTER_H

#include "core/worker.h"

/* Why M:N cannot start, or NULL. Under a seccomp filter, only what was tried is asked. */
const char *cycle_counter_obstacle(bool filtered);
/* For a fault in the runtime. If it was a read of the counter, does that and returns true. */
bool cycle_counter_emulate(const siginfo_t *fault, struct regs *regs);

#endif
