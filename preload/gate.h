/*
 * A call's way through the runtime: the syscall table, then whatever the thread must attend to
 * before it is back in the program. Preemption, signals and restarts all happen here, on the way
 * out.
 */
#ifndef MN_PRELOAD_GATE_H
#define MN_PRELOAD_GATE_H

#include "preload/interpose.h"
#include "preload/linux/task.h"
#include "x86/user_memory.h"

/* From the signal handler, with the GS base that the program had. `fault` may be NULL. */
_Noreturn void gate_enter_by_signal(struct context *context, uintptr_t gs, const siginfo_t *fault);
_Noreturn void gate_enter_by_trap(struct context *context, uintptr_t gs, const siginfo_t *trap);

/* Touches the page that it needs at its top, where a miss in the cache is least likely. */
static inline bool stack_has_room(void)
{
	uintptr_t sp = (uintptr_t)stack_pointer();
	uint32_t word;
	uintptr_t probe = (sp - GATE_STACK_NEED) | (PAGE - 1);

	return probe >= sp || user_load32((void *)(probe & -sizeof word), &word);
}

/*
 * The way in for an interposed function, which has no registers to keep. Returns NULL where the
 * gate too would refuse: on a kernel thread that is no worker, or a stack that is nearly full.
 */
static inline struct task *gate_enter_directly(void)
{
	if (unlikely(!on_worker() || !stack_has_room()))
		return NULL;
	local_set_in_program(false);
	this_thread()->fiber.live = LIVE_NONE;
	return this_task();
}

static inline void gate_leave_directly(struct task *self)
{
	local_set_in_program(true); /* from here on, a kick takes effect by itself */
	if (unlikely(load_relaxed(self->thread.fiber.attention)))
		request(REQUEST_NOTHING, 0, 0);
}

#endif
