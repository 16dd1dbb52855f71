/*
 * A call's way through the runtime: the syscall table, then whatever the thread must attend to
 * before it is back in the program. Preemption, signals and restarts all happen here, on the way
 * out.
 */
#ifndef MN_PRELOAD_GATE_H
#define MN_PRELOAD_GATE_H

#include "preload/linux/task.h"

/* From the signal handler, with the GS base that the program had. `fault` may be NULL. */
_Noreturn void gate_enter_by_signal(struct context *context, uintptr_t gs, const siginfo_t *fault);
_Noreturn void gate_enter_by_trap(struct context *context, uintptr_t gs, const siginfo_t *trap);

#endif
