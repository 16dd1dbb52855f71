/*
 * Tries each kernel feature that the library uses. A version number would not do, since kernels
 * take backports and sandboxes take features away. Probes return 0 or an errno, and may change or
 * kill the process, so each runs in a child of its own.
 */
#ifndef MN_CLI_DOCTOR_PROBES_H
#define MN_CLI_DOCTOR_PROBES_H

int probe_syscall_dispatch(void);
int probe_fsgsbase(void);
int probe_code_rewriting(void);
int probe_guard_markers(void);
int probe_pipe_nowait(void);
int probe_epoll_pwait2(void);
int probe_proc(void);

/* Starts and joins some threads. To be run under the preload. */
int probe_threads(void);

#endif
