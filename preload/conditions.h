/*
 * Condition variables, without glibc's algorithm.
 *
 * That algorithm takes some 17 locked instructions and two futex calls to hand over to one thread,
 * more than all the rest of a switch. So a wait joins a queue of ours (core/condition.h), by a
 * plain function call. It never writes to the variable, which lets the two kinds of waiter coexist:
 * glibc keeps every wait that is not the plain kind, and a signal that finds none of ours goes to
 * glibc.
 *
 * Interposing would miss signals from libc itself and from RTLD_DEEPBIND libraries, and lose
 * wake-ups. So libc's own pthread_cond_signal and pthread_cond_broadcast are given detours.
 */
#ifndef MN_PRELOAD_CONDITIONS_H
#define MN_PRELOAD_CONDITIONS_H

#include "preload/linux/task.h"

/* While there is one thread. If libc is not as expected, all waits stay with it. */
void conditions_start(void);
void conditions_forget(void);
/* glibc installs its handler for cancellation just before it first cancels a thread. */
void conditions_expect_cancellation(void);

long serve_condition_request(struct call *call);

#endif
