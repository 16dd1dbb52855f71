#include "preload/linux/deaths.h"

#include "core/idle.h"
#include "core/monitor.h"
#include "preload/linux/clone.h"
#include "preload/linux/signal.h"

#define REAPER_TICK (50 * MILLISECOND)

static _Atomic bool has_reaper, reaper_is_ready;

void deaths_init(void)
{
	has_reaper = reaper_is_ready = false;
	sys(SYS_set_tid_address, &leader->tid); /* as clone arranges for every other worker */
}

/* A worker's id is zero too just before it starts and after it ends, but it has no thread then. */
static struct thread *victim_of(struct worker *worker)
{
	if (worker->tid || worker->role == WORKER_UNUSED)
		return NULL;
	struct thread *thread =
		worker->role == WORKER_HOME ? worker->resident : worker_thread(worker);

	return !worker->tid && thread && thread->worker == worker && thread->tid ? thread : NULL;
}

static void end_process(int number)
{
	sys(SYS_rt_sigaction, number, &(struct kernel_sigaction){0}, NULL, sizeof(uint64_t));
	sys(SYS_tgkill, process_id, this_worker()->tid, number);
	sys(SYS_exit_group, 128 + number);
}

static void clear_away(struct worker *worker)
{
	struct processor *processor = worker->processor;

	worker->local.fiber = NULL;
	worker->local.in_program = false;
	worker->processor = NULL;
	worker->errand_due = false;
	worker->locks_held = 0;
	if (worker->role == WORKER_POOL)
		scheduler.pool_size--;
	if (processor && !(worker->call_state & CALL_HANDED_OFF))
		processor_abandon(processor);
	if (worker != leader)
		worker->role = WORKER_UNUSED;
}

static void reap(struct worker *worker, struct task *task)
{
	bool strict = worker->forbidden & FORBIDDEN_EVERYTHING;
	bool exited = strict && task->regs->rax == SYS_exit;

	if (!exited && task_is_alone(task))
		end_process(strict ? SIGKILL : SIGSYS);
	fork_was_killed(worker);
	task_was_killed(task, exited ? (int)task->regs->rdi : 0);
	clear_away(worker);
}

void deaths_reap(void)
{
	for_each_worker (worker) {
		struct thread *thread = victim_of(worker);

		if (thread)
			reap(worker, task_of(thread));
	}
}

/* Takes the monitor's place once that has stopped. It needs no syscall but futex. */
static void reaper_main(void)
{
	for (reaper_is_ready = true;; deaths_reap())
		worker_sleep((struct deadline){time_now(TIMER_MONOTONIC) + REAPER_TICK,
					       TIMER_MONOTONIC});
}

void deaths_expect(void)
{
	if (!scheduler.stopped)
		monitor_expect_deaths();
	else if (!this_worker()->confined && !atomic_exchange(&has_reaper, true) &&
		 worker_start(WORKER_MONITOR, reaper_main, 0))
		for (unsigned steps = 0; !reaper_is_ready;)
			back_off(&steps);
}
