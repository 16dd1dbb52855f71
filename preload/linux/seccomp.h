/*
 * Seccomp. A filter written for the program may kill on a call that only the runtime makes.
 *
 * A filter that we see being installed is run, in the abstract, on each of our calls. One inherited
 * through exec cannot be read, so a child process tries the calls. If they are not all allowed,
 * the process stays native; or, once threads run, those under the filter are confined: pinned, with
 * their calls going to the kernel unchanged.
 */
#ifndef MN_PRELOAD_LINUX_SECCOMP_H
#define MN_PRELOAD_LINUX_SECCOMP_H

#include "x86/kernel_call.h"

/* The program has made this call, successfully, before its first thread. */
void seccomp_note_early(const struct call *call);
/* In the child of a fork, which has the filter of the thread that forked. */
void seccomp_note_fork(void);
/* Both return why M:N cannot start, or NULL. The first makes no syscall. */
const char *seccomp_early_obstacle(void);
const char *seccomp_probe(uint64_t filters); /* how many are in force, or 0 if unknown */
/* Whether a filter that we have seen would not let this worker turn rdtsc on and off. */
bool seccomp_guards_cycle_counter(void);
/* What the probe returns when a thread could not be started either. */
extern const char seccomp_probe_later[];

#endif
