/*
 * Tasks: what Linux keeps per thread, kept here for each user-level thread.
 *
 * Finding another task and acting on it happens under tasks_lock. An exit takes that lock only if
 * somebody has ever looked the task up, which keeps it off the path of short-lived threads.
 */
#ifndef MN_PRELOAD_LINUX_TASK_H
#define MN_PRELOAD_LINUX_TASK_H

#include <signal.h>

#include "core/scheduler.h"
#include "x86/context.h"

/* A result that says: the call goes on in task->finish. */
enum { RESULT_DEFERRED = 515 };

typedef long serve_fn(struct call *call);
typedef long finish_fn(struct call *call, struct context *context);

struct queued_signal;

/* Unless noted, only the task itself writes a field. */
struct task {
	struct thread thread;
	struct regs *regs; /* of the current call */
	_Atomic uint64_t mask;
	_Atomic uint64_t pending; /* under tasks_lock, as is the queue */
	_Atomic uint64_t awaited; /* by sigtimedwait */
	int32_t *clear_tid;
	void *robust_list;
	int32_t *tid_word; /* where glibc keeps the id */
	char *new_stack;   /* from the pool, for the thread that this one is creating */
	size_t new_stack_size;
	char *unused_stack; /* of its own, once it is ending */
	size_t unused_stack_size;

	int16_t restart;	/* an ERESTART code, until the gate has acted on it */
	_Atomic bool looked_up; /* anyone sets it */
	bool new_stack_guarded;
	bool restores_mask; /* `saved_mask` comes back when the current call is over */
	bool has_gs;
	bool in_setxid_handler;
	bool excursion_was_buffer;
	bool own_descriptor_table;
	void *excursion; /* the buffer that it runs on, if any */
	finish_fn *finish;
	struct queued_signal *queue, *queue_last;
	uint64_t saved_mask;
	stack_t alternate_stack;
	uintptr_t gs;
};

_Static_assert(sizeof(struct task) <= THREAD_RECORD_SIZE, "a task fits a thread's record");

/* The answer to REQUEST_REAL_TID. */
struct real_tid {
	int32_t *word; /* NULL if the task's own id is real */
	int32_t own, real;
};

extern INTERNAL struct lock tasks_lock;

static inline struct task *task_of(struct thread *thread)
{
	return (struct task *)thread;
}

static inline struct task *this_task(void)
{
	return task_of(this_thread());
}

static inline bool task_is_main(const struct task *task)
{
	return task->thread.slot == 0;
}

/* Whether it is the only live thread. */
static inline bool task_is_alone(struct task *task)
{
	return thread_from(0) == &task->thread && !thread_from(task->thread.slot + 1);
}

static inline void attend(struct task *self, enum attention attention)
{
	atomic_fetch_or(&self->thread.fiber.attention, attention);
}

static inline void tasks_lock_take(void)
{
	lock_take(&tasks_lock, RANK_TASKS);
}

static inline void tasks_lock_release(void)
{
	lock_release(&tasks_lock, RANK_TASKS);
}

/* Under tasks_lock. The task stays alive until that is released. NULL if there is none. */
struct task *task_find(long tid);
bool task_hold(struct task *task);
/* Whether an id can only mean one of this process's threads. */
bool tid_is_ours(long tid);

/* Makes sure that a task has a home, and returns the home's id, or -errno. 0 means the caller. */
long task_home(long tid);
/* The same, and pins it there. */
long task_pin(long tid, enum pin_cause cause);
/* The kernel thread whose scheduling attributes and credentials are the task's, or -errno. */
long task_stand_in(long tid);

void task_adopt_main(struct task *main);
/* The kernel updates an rseq area for a kernel thread, so no thread may have one. */
void task_stop_rseq(void);
void task_set_gs(struct task *self, uintptr_t gs, bool is_own);

/* Finishes the current call on the way out of the gate, where every register is at hand. */
static inline long with_context(finish_fn *finish)
{
	this_task()->finish = finish;
	return -RESULT_DEFERRED;
}

/* Serves a call that needs more stack than a thread is sure to have. It may wait. */
long on_large_stack(serve_fn *serve, struct call *call);

#endif
