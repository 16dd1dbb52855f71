#include "preload/linux/clone.h"

#include <linux/sched.h>

#include "core/buffer.h"
#include "core/idle.h"
#include "core/park.h"
#include "preload/linux/calls.h"
#include "preload/linux/futex.h"
#include "preload/linux/memory.h"
#include "preload/linux/signal.h"
#include "preload/report/report.h"
#include "x86/user_memory.h"

#define SHARED_BY_THREADS (CLONE_VM | CLONE_SIGHAND | CLONE_THREAD)
#define USUALLY_SHARED (CLONE_FS | CLONE_FILES | CLONE_SYSVSEM)
#define SERVED_FLAGS \
	(SHARED_BY_THREADS | USUALLY_SHARED | CLONE_SETTLS | CLONE_PARENT_SETTID | \
	 CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | CLONE_DETACHED | CLONE_UNTRACED | \
	 CLONE_PTRACE | CLONE_PARENT | CLONE_IO | CSIGNAL)

static _Atomic bool everyone_is_pinned;
static _Atomic int main_exit_status;

bool clone_parse(const struct call *call, struct clone_request *request)
{
	struct clone_args arguments;

	if (call->nr == SYS_clone) {
		*request =
			(struct clone_request){(uint32_t)call->arg[0], call->arg[1], call->arg[4],
					       (int32_t *)call->arg[2], (int32_t *)call->arg[3]};
	} else if (call->nr != SYS_clone3) {
		*request = (struct clone_request){
			.flags = call->nr == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0};
	} else if ((size_t)call->arg[1] >= CLONE_ARGS_SIZE_VER0 &&
		   user_copy(&arguments, (void *)call->arg[0], CLONE_ARGS_SIZE_VER0)) {
		*request = (struct clone_request){
			arguments.flags, arguments.stack + arguments.stack_size, arguments.tls,
			(int32_t *)arguments.parent_tid, (int32_t *)arguments.child_tid};
	} else {
		return false;
	}
	return !(request->flags & CLONE_THREAD) ||
	       (request->flags & SHARED_BY_THREADS) == SHARED_BY_THREADS;
}

/* No handler for faults is installed yet, so the pointer must be one of libc's. */
bool clone_makes_thread(const struct regs *regs)
{
	return (regs->rax == SYS_clone3 ? *(uint64_t *)regs->rdi : (uint64_t)regs->rdi) &
	       CLONE_THREAD;
}

/* Field by field: clearing the whole record would take longer than the rest of creation. */
static void initialise(struct task *task, struct task *creator, const struct clone_request *request)
{
	struct thread *thread = &task->thread;

	fiber_prepare(&thread->fiber, creator->regs, environment_read(), request->stack);
	thread->fiber.fs = request->flags & CLONE_SETTLS ? request->tls : fs_read();
	store_relaxed(thread->fiber.attention, creator->has_gs ? ATTENTION_CONTEXT : 0);
	store_relaxed(thread->wait, AWAKE);
	store_relaxed(thread->pins, 0);
	store_relaxed(thread->cpu_ticks, 0);
	store_relaxed(thread->cpu_reported, 0);
	store_relaxed(thread->home, NULL);
	thread->preemptions = thread->solitary_waits = thread->slow_call_score = thread->waits = 0;
	thread->timer.deadline = NO_DEADLINE;
	__builtin_memcpy(thread->name, creator->thread.name, sizeof thread->name);

	store_relaxed(task->mask, load_relaxed(creator->mask));
	store_relaxed(task->awaited, 0);
	store_relaxed(task->looked_up, false);
	task->clear_tid = request->flags & CLONE_CHILD_CLEARTID ? request->child_tid : NULL;
	task->tid_word = request->flags & CLONE_PARENT_SETTID ? request->parent_tid : NULL;
	task->robust_list = task->new_stack = task->excursion = NULL;
	task->restores_mask = task->in_setxid_handler = false;
	task->restart = 0;
	task->alternate_stack = (stack_t){0};
	task->has_gs = creator->has_gs;
	task->gs = creator->gs;
	task->own_descriptor_table =
		creator->own_descriptor_table || !(request->flags & CLONE_FILES);
}

/* A thread that inherits what only a kernel thread can have needs a copy of its creator's. */
static NOINLINE bool give_home(struct thread *thread, unsigned pins, unsigned long unshared)
{
	struct worker *home;

	thread_migrate(this_thread());
	if (!(home = home_start_as_copy(unshared)))
		return false;
	home_offer(thread, home);
	thread->pins |= pins | (unshared ? PIN_BIT(PIN_KERNEL_STATE) : 0) |
			(home->confined || everyone_is_pinned ? PIN_BIT(PIN_SIGNALS) : 0);
	if (mask_is_mirrored(task_of(thread)))
		thread->fiber.attention |= ATTENTION_SIGNAL;
	return true;
}

/* A thread is only promised if a worker could be started, as it may need one to make progress. */
static COLD bool can_start_workers_again(void)
{
	struct worker *trial = home_start();

	if (trial) {
		home_dismiss(trial);
		scheduler.starved = false;
	}
	return trial;
}

static long create_thread(const struct clone_request *request)
{
	struct task *self = this_task();
	unsigned long unshared = USUALLY_SHARED & ~request->flags;
	int32_t tid;

	if (request->flags & ~(uint64_t)SERVED_FLAGS || !request->stack)
		return -EINVAL;
	if (unlikely(load_relaxed(scheduler.starved)) && !can_start_workers_again())
		return -EAGAIN;
	spend_budget(); /* earlier children get to run while their stacks are still in the cache */
	struct thread *thread = thread_allocate(&tid);
	unsigned inherited = load_relaxed(self->thread.pins) & INHERITED_PINS;

	if (!thread)
		return -EAGAIN;
	initialise(task_of(thread), self, request);
	if (unlikely(inherited || unshared || load_relaxed(everyone_is_pinned)) &&
	    !give_home(thread, inherited | (everyone_is_pinned ? PIN_BIT(PIN_SECCOMP) : 0),
		       unshared)) {
		thread_free(thread);
		return -EAGAIN;
	}
	memory_stack_in_use(self, request->tls);
	if (request->flags & CLONE_PARENT_SETTID)
		user_store32(request->parent_tid, tid);
	if (request->flags & CLONE_CHILD_SETTID)
		user_store32(request->child_tid, tid);
	store_release(thread->tid, tid);
	count(COUNT_THREADS_CREATED);
	trace(TRACE_CREATE, thread, 0);
	thread_start(thread);
	return tid;
}

long serve_clone(struct call *call)
{
	struct clone_request request;

	if (!clone_parse(call, &request))
		return plain_call(call);
	return request.flags & CLONE_THREAD ? create_thread(&request) : with_context(clone_process);
}

static void last_rites(struct thread *thread)
{
	struct task *task = task_of(thread);
	struct worker *home = load_relaxed(thread->home);
	int32_t *word = task->clear_tid;

	memory_thread_ended(task);
	if (unlikely(home))
		home_dismiss(home);
	if (unlikely(task->excursion))
		buffer_give(task->excursion);
	thread_free(thread);
	if (word && user_store32(word, 0))
		futex_wake_one_anywhere(word);
}

static void retire(struct task *task, int status)
{
	robust_list_release(task);
	if (task_is_main(task))
		main_exit_status = status;
	count(COUNT_THREADS_EXITED);
	task->thread.tid = 0; /* before `looked_up` is read; partner: task_hold() */
	if (unlikely(task->looked_up || load_relaxed(task->pending))) {
		tasks_lock_take();
		signals_discard(task, UINT64_MAX);
		tasks_lock_release();
		if (signals_waiting)
			signals_route();
	}
	if (unlikely(!thread_at(0)->tid) && !thread_from(0))
		serve_exit_group(&(struct call){SYS_exit_group, {main_exit_status}});
}

long serve_exit(struct call *call)
{
	struct task *self = this_task();

	if (unlikely(mask_is_mirrored(self))) {
		thread_migrate(&self->thread);
		if (this_worker()->forbidden & FORBIDDEN_EVERYTHING)
			plain_call(call); /* deaths.c does the rest */
		signal_set_mask(self, UINT64_MAX);
	}
	retire(self, (int)call->arg[0]);
	thread_exit(&self->thread, last_rites);
}

void task_was_killed(struct task *task, int status)
{
	task->thread.pins = 0;
	retire(task, status);
	task->thread.fiber.on_cpu = false;
	last_rites(&task->thread);
}

static long finish_reports(void *unused)
{
	(void)unused;
	report_finish();
	return 0;
}

long serve_exit_group(struct call *call)
{
	on_worker_stack(finish_reports, NULL);
	return plain_call(call);
}

static long pin_the_unpinned(void)
{
	long pinned = 0;

	for_each_thread (thread) {
		int32_t tid = thread->tid;

		if (!tid ||
		    (thread->pins & PIN_BIT(PIN_SECCOMP) && thread->pins & PIN_BIT(PIN_SIGNALS)))
			continue;
		if (task_pin(tid, PIN_SECCOMP) == -EAGAIN)
			return -EAGAIN;
		task_pin(tid, PIN_SIGNALS);
		pinned++;
	}
	return pinned;
}

static bool pool_has_threads(void)
{
	for_each_processor (processor)
		if (processor->worker)
			return true;
	for_each_worker (worker)
		if (worker->role == WORKER_POOL && worker_thread(worker))
			return true;
	return scheduler.woken.length || scheduler.hogs.length;
}

long pin_everyone(void)
{
	everyone_is_pinned = true;
	/* A creator that has missed the flag is on the pool, or about to queue its thread there. */
	for (unsigned steps = 0;; back_off(&steps)) {
		bool busy = pool_has_threads();
		long pinned = pin_the_unpinned();

		if (pinned < 0) {
			everyone_is_pinned = false;
			return pinned;
		}
		if (!busy && !pinned)
			break;
	}
	report_stop();
	if (!scheduler.stopped)
		pool_stop();
	return 0;
}

void clone_init(void)
{
	everyone_is_pinned = false;
}
