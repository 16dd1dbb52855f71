/*
 * The monitor: a kernel thread that looks after what busy workers cannot.
 *
 * It preempts, takes processors from blocked workers, polls and fires timers when nobody else has,
 * and gives idle memory back. It ticks while any processor is busy and sleeps otherwise.
 */
#ifndef MN_CORE_MONITOR_H
#define MN_CORE_MONITOR_H

#include "core/scheduler.h"

struct monitor_hooks {
	bool follow_cpu_limit;
	/* A signal is pending that the poller will not report. */
	void (*on_signal)(void);
	/* Looks for kernel threads that have died under their threads. */
	void (*reap)(void);
};

bool monitor_start(struct monitor_hooks hooks);
void monitor_stop(void);

/* A processor has become busy. */
void monitor_notice_activity(void);
/* Makes sure that somebody looks at the timers by this monotonic time. */
void monitor_wake_by(int64_t time);
/* Runs a function on the monitor, which is like a pool worker in the kernel's eyes, and waits. */
long monitor_call(long (*run)(void *), void *argument);
/* Sets the number of processors from the CPU limits. The caller needs descriptors of its own. */
void monitor_refresh_limit(void);
/* Has the monitor call on_signal(). For signal handlers. */
void monitor_report_signal(void);
/* Has the monitor repeat the kicks of workers marked `kick_refused`, until they are sent. */
void monitor_report_refused_kick(void);
/* Whether the process is idle. */
bool monitor_is_asleep(void);
/* The kernel's id of the monitor, which stands for the pool. */
int monitor_tid(void);
/* From now on, checks for kernel threads that a seccomp filter has killed. */
void monitor_expect_deaths(void);

#endif
