/*
 * The process being inspected, read through /proc/PID/mem.
 *
 * That needs the kernel's permission to trace it, but neither stops it nor needs its help, so a
 * hung process answers as well as any. The descriptor stays tied to one address space: after exit
 * or exec reads fail, and never show some other program's memory.
 */
#ifndef MN_CLI_INSPECT_TARGET_H
#define MN_CLI_INSPECT_TARGET_H

#include "cli/inspect/modules.h"
#include "preload/report/census.h"

struct target {
	int pid;
	char *name; /* printable */
	int memory;
	Dwfl *modules;
	uintptr_t layout_address;
	struct layout layout;
	struct view view;
	GByteArray *viewed;
	struct census census;	      /* the last one taken */
	void (*before_failing)(void); /* may be NULL */
};

/* The functions that do not return a failure end the command with a message instead. */
struct target *target_open(const char *pid);
/* The same, for commands that have nothing to show unless the process runs M:N. */
struct target *target_open_active(const char *pid);
void target_close(struct target *target);

bool target_read(struct target *target, void *to, uintptr_t address, size_t size);
/* Brings target->census up to date. Without `count_threads` it has no thread in it. */
void target_take_census(struct target *target, bool count_threads);
/* For a read that should have worked. */
_Noreturn void target_lost(struct target *target);
void target_check_alive(struct target *target);

uint64_t target_ticks_now(struct target *target);
/* Negative spans, which unfenced ticks can give, count as none. */
int64_t target_ticks_to_ns(struct target *target, int64_t ticks);

/* A kernel thread's id as this command sees it, which differs for a container's. 0 if it has gone.
 */
int target_outer_tid(struct target *target, int tid);
/* The CPU time that the kernel has charged to a kernel thread. */
int64_t target_worker_cpu_ns(struct target *target, int tid);

#endif
