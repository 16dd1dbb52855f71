/*
 * What the library shows to tools outside its process: the mnthread command and the gdb script.
 *
 * The exported object `mnthread_layout` points at the scheduler's structures and lists the offsets
 * that tools rely on. The command is compiled with the same structures, and refuses a library whose
 * version or list differs from its own. The gdb script reads the list by name.
 */
#ifndef MN_PRELOAD_REPORT_LAYOUT_H
#define MN_PRELOAD_REPORT_LAYOUT_H

#include "core/scheduler.h"
#include "core/stack_pool.h"
#include "preload/linux/task.h"
#include "preload/runtime.h"
#include "vdso/ticks.h"

#define LAYOUT_SYMBOL "mnthread_layout"

/* Raise it, here and in the gdb script, when struct layout or the meaning of a field changes. */
enum { LAYOUT_VERSION = 1, LAYOUT_FACTS = 64, LAYOUT_NAME_SIZE = 32 };

struct layout_fact {
	char name[LAYOUT_NAME_SIZE];
	uint64_t value;
};

struct layout {
	/* These two come first in every version. */
	uint64_t version;
	char release[LAYOUT_NAME_SIZE];

	struct runtime *runtime;
	struct thread_table *threads;
	_Atomic(struct worker *) *workers;
	struct scheduler *scheduler;
	struct stack_usage *stacks;
	struct ticks_scale *ticks;
	int *pid;
	bool *disabled;

	struct layout_fact facts[LAYOUT_FACTS]; /* ends with an empty name */
};

/* clang-format off */
#define LAYOUT_FIELD(type, field) {#type "." #field, offsetof(struct type, field)}
#define LAYOUT_VALUE(name) {#name, name}
#define LAYOUT_WAIT_REASON(id, name) {"wait:" name, WAIT_##id},

#define LAYOUT_FACT_LIST { \
	LAYOUT_FIELD(runtime, active), LAYOUT_FIELD(runtime, obstacle), \
	LAYOUT_FIELD(thread_table, slots), LAYOUT_FIELD(thread_table, chunks), \
	LAYOUT_FIELD(thread, fiber.sp), LAYOUT_FIELD(thread, fiber.fs), \
	LAYOUT_FIELD(thread, fiber.on_cpu), LAYOUT_FIELD(thread, wait), \
	LAYOUT_FIELD(thread, reason), LAYOUT_FIELD(thread, preemptions), \
	LAYOUT_FIELD(thread, pins), LAYOUT_FIELD(thread, since), LAYOUT_FIELD(thread, cpu_ticks), \
	LAYOUT_FIELD(thread, worker), LAYOUT_FIELD(thread, wait_object), \
	LAYOUT_FIELD(thread, tid), LAYOUT_FIELD(thread, timer), LAYOUT_FIELD(thread, name), \
	LAYOUT_FIELD(task, regs), \
	LAYOUT_FIELD(worker, counters), LAYOUT_FIELD(worker, delays), \
	LAYOUT_FIELD(worker, call_state), LAYOUT_FIELD(worker, call_number), \
	LAYOUT_FIELD(worker, role), LAYOUT_FIELD(worker, tid), LAYOUT_FIELD(worker, next), \
	LAYOUT_FIELD(scheduler, hogs), LAYOUT_FIELD(scheduler, starved), \
	LAYOUT_FIELD(scheduler, limit), LAYOUT_FIELD(scheduler, processors), \
	LAYOUT_VALUE(THREAD_RECORD_SIZE), LAYOUT_VALUE(THREADS_PER_CHUNK), \
	LAYOUT_VALUE(THREAD_SLOTS), LAYOUT_VALUE(THREAD_NAME_SIZE), LAYOUT_VALUE(WAITING), \
	LAYOUT_VALUE(CALL_ACTIVE), LAYOUT_VALUE(SWITCH_CALLEE_SAVED), LAYOUT_VALUE(SWITCH_SIZE), \
	LAYOUT_VALUE(KICK_SIGNAL), LAYOUT_VALUE(COUNTER_COUNT), LAYOUT_VALUE(PIN_CAUSE_COUNT), \
	WAIT_REASONS(LAYOUT_WAIT_REASON) \
}
/* clang-format on */

extern const struct layout mnthread_layout;

#endif
