#include "preload/linux/task.h"

#include <sys/prctl.h>

#include "core/buffer.h"
#include "core/cpu_time.h"
#include "core/monitor.h"
#include "core/park.h"
#include "core/pin.h"
#include "preload/linux/calls.h"
#include "preload/linux/signal.h"
#include "preload/message.h"
#include "vdso/clock.h"
#include "vdso/ticks.h"

/* glibc 2.35 and later. */
extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned __rseq_size __attribute__((weak));

enum { RSEQ_AREA_SIZE = 32, RSEQ_UNREGISTER = 1, RSEQ_SIGNATURE = 0x53053053 };

struct lock tasks_lock;

bool task_hold(struct task *task)
{
	/* Partner: an exit clears the id and then reads this. */
	task->looked_up = true;
	return task->thread.tid;
}

static struct thread *resident_of(long real_tid)
{
	for_each_worker (worker)
		if (worker->tid == real_tid && worker->role == WORKER_HOME)
			return worker->resident;
	return NULL;
}

struct task *task_find(long tid)
{
	bool is_virtual = tid_is_virtual(tid);
	struct thread *thread = is_virtual	    ? thread_by_virtual_tid((int32_t)tid)
				: tid == process_id ? thread_at(0)
						    : resident_of(tid);

	if (!thread || !thread->tid || !task_hold(task_of(thread)))
		return NULL;
	return !is_virtual || thread->tid == tid ? task_of(thread) : NULL;
}

bool tid_is_ours(long tid)
{
	return tid_is_virtual(tid) || tid == process_id || (tid > 0 && resident_of(tid));
}

/* `cause` is PIN_CAUSE_COUNT for no pin. */
static long settle(long tid, enum pin_cause cause)
{
	struct worker *fresh = NULL;

	for (;;) {
		tasks_lock_take();
		struct task *task = tid ? task_find(tid) : this_task();

		if (task && fresh)
			home_offer(&task->thread, fresh);
		else if (fresh)
			home_dismiss(fresh);
		struct worker *home = task ? task->thread.home : NULL;

		if (home && cause != PIN_CAUSE_COUNT) {
			bool is_new = !(task->thread.pins & PIN_BIT(cause));

			thread_pin(&task->thread, cause);
			worker_ring(
				home); /* a leader on watch must not wait for a confined waker */
			if (is_new && mask_is_mirrored(task)) /* it must tell its home its mask */
				thread_interrupt(&task->thread, ATTENTION_SIGNAL);
		}
		long result = !task ? -ESRCH : home ? home->tid : 0;

		tasks_lock_release();
		if (result)
			return result;
		if (!(fresh = home_start()))
			return -EAGAIN;
	}
}

long task_home(long tid)
{
	return settle(tid, PIN_CAUSE_COUNT);
}

long task_pin(long tid, enum pin_cause cause)
{
	return settle(tid, cause);
}

long task_stand_in(long tid)
{
	tasks_lock_take();
	struct task *task = tid ? task_find(tid) : this_task();
	long real = !task ? -ESRCH : task->thread.home ? task->thread.home->tid : monitor_tid();

	tasks_lock_release();
	return real;
}

void task_adopt_main(struct task *main)
{
	struct thread *thread = &main->thread;
	size_t size;

	tasks_lock = (struct lock){0};
	thread->timer.deadline = NO_DEADLINE;
	thread->pins = PIN_BIT(PIN_CALL);
	thread->home = thread->worker = leader;
	thread->fiber.on_cpu = true;
	thread->runs_long = RUNS_LONG;
	leader->resident = thread;
	leader->local.fiber = &thread->fiber;
	leader->slice_start = ticks_now();
	thread->cpu_ticks = cpu_time_mark(leader, leader->slice_start);
	sys(SYS_prctl, PR_GET_NAME, thread->name);
	sys(SYS_get_robust_list, 0, &main->robust_list, &size);
	/* Without checkpoint support the kernel does not say; glibc has always kept it here. */
	if (sys(SYS_prctl, PR_GET_TID_ADDRESS, &main->clear_tid) != 0)
		main->clear_tid = (int32_t *)(fs_read() + 0x2d0);
}

static void *own_rseq_area(void)
{
	return &__rseq_offset ? (char *)fs_read() + __rseq_offset : NULL;
}

void task_stop_rseq(void)
{
	/* glibc sees that its area is unregistered, and leaves new threads without one too. */
	if (own_rseq_area() && __rseq_size)
		sys(SYS_rseq, own_rseq_area(), max64(__rseq_size, RSEQ_AREA_SIZE), RSEQ_UNREGISTER,
		    RSEQ_SIGNATURE);
}

long serve_rseq(struct call *call)
{
	/* glibc chose to register the first thread before we could stop it, and must succeed. */
	if ((void *)call->arg[0] == own_rseq_area() && call->arg[2] == 0)
		return 0;
	return serve_pinning(call);
}

void task_set_gs(struct task *self, uintptr_t gs, bool is_own)
{
	static _Atomic bool announced;

	if (is_own && !self->has_gs && !atomic_exchange(&announced, true))
		message("a thread has set the GS base: it is pinned, and its calls will be slow");
	if (is_own && !self->has_gs && home_of_self())
		thread_pin(&self->thread, PIN_GS_BASE);
	self->has_gs = is_own;
	self->gs = gs;
}

long on_large_stack(serve_fn *serve, struct call *call)
{
	char *buffer = buffer_take();

	if (!buffer)
		return -ENOMEM;
	long result = call_on_stack((long (*)(void *))serve, call, buffer + BUFFER_SIZE);

	buffer_give(buffer);
	return result;
}
