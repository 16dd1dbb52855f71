/*
 * Threads that seccomp kills. The kernel ends the kernel thread and tells nobody, so we look for
 * workers that are gone, and end what they were running.
 */
#ifndef MN_PRELOAD_LINUX_DEATHS_H
#define MN_PRELOAD_LINUX_DEATHS_H

/* Called by the leader. */
void deaths_init(void);
/* For the monitor. */
void deaths_reap(void);
/* A filter that can kill a thread is about to be installed. */
void deaths_expect(void);

#endif
