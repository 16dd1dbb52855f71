/* Pending signals: each thread's queue, and finding a thread for those sent to the process. */
#include <sys/resource.h>

#include "core/monitor.h"
#include "core/park.h"
#include "preload/linux/signal.h"

enum { FIRST_REALTIME = 32, KERNEL_SIGINFO_SIZE = 48, NODES_PER_MAPPING = 1024 };

#define AIMED_AT_RUNNER (SIGNAL_BIT(SIGPROF) | SIGNAL_BIT(SIGVTALRM) | SIGNAL_BIT(SIGXCPU))

struct queued_signal {
	struct queued_signal *next;
	int number;
	uint64_t info[KERNEL_SIGINFO_SIZE / sizeof(uint64_t)];
};

_Atomic uint64_t signalfd_masks;
_Alignas(CACHE_LINE) _Atomic uint64_t signals_waiting;

/* Under tasks_lock, but for what signal_keep_for_process() writes. */
static struct {
	struct queued_signal *free, *fresh, *fresh_end;
	uint64_t queued, limit;
	uint32_t last_taker[SIGNAL_COUNT + 1]; /* slots */
	uint32_t next_runner;
	_Atomic uint64_t kept, keeping;
	siginfo_t kept_info[SIGSETXID + 1];
} state;

void signal_queue_init(void)
{
	memset(&state, 0, sizeof state);
	signals_waiting = 0;
	signal_limit_changed();
}

void signal_limit_changed(void)
{
	struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

	sys(SYS_prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit);
	state.limit = limit.rlim_cur;
}

static int lowest(uint64_t set)
{
	return __builtin_ctzll(set & FAULT_SIGNALS ?: set) + 1;
}

static struct queued_signal *new_node(void)
{
	struct queued_signal *node = state.free;

	if (node) {
		state.free = node->next;
		return node;
	}
	if (state.fresh == state.fresh_end) {
		if (!(node = pages_map(NODES_PER_MAPPING * sizeof *node)))
			return NULL;
		state.fresh = node;
		state.fresh_end = node + NODES_PER_MAPPING;
	}
	return state.fresh++;
}

/* Without room for its details, a standard signal is still marked as pending. */
static long enqueue(struct task *task, const siginfo_t *info, bool limited)
{
	int number = info->si_signo;
	bool realtime = number >= FIRST_REALTIME;

	if (!realtime && task->pending & SIGNAL_BIT(number))
		return 0;
	struct queued_signal *node =
		limited && realtime && state.queued >= state.limit ? NULL : new_node();

	if (!node && realtime && limited)
		return -EAGAIN;
	if (node) {
		node->next = NULL;
		node->number = number;
		__builtin_memcpy(node->info, info, sizeof node->info);
		*(task->queue ? &task->queue_last->next : &task->queue) = node;
		task->queue_last = node;
		state.queued++;
	}
	task->pending |= SIGNAL_BIT(number);
	return 0;
}

int signal_shortcut(struct task *task, const siginfo_t *info)
{
	bool blocked = SIGNAL_BIT(info->si_signo) & task->mask & ~task->pending & ~RUNTIME_SIGNALS;

	/* It would only pass the signal on to its home, and be interrupted to do so. */
	return task->thread.pins & PIN_BIT(PIN_SIGNALS) && blocked && info->si_code < 0 &&
			       !this_worker()->confined
		       ? task->thread.home->tid
		       : 0;
}

long signal_post(struct task *task, const siginfo_t *info)
{
	uint64_t bit = SIGNAL_BIT(info->si_signo);

	if (signal_effect(info->si_signo) == EFFECT_IGNORE && !(bit & (task->mask | task->awaited)))
		return 0;
	long result = enqueue(task, info, true);

	/* The mask is read after `pending` is set. Partner: signal_set_mask(). */
	if (result == 0 && bit & (~task->mask | task->awaited | signalfd_masks))
		thread_interrupt(&task->thread, ATTENTION_SIGNAL);
	return result;
}

bool signal_dequeue(struct task *task, uint64_t set, siginfo_t *info)
{
	if (!(task->pending & set))
		return false;
	int number = lowest(task->pending & set);
	struct queued_signal *before = NULL, *node = task->queue, *other = NULL;

	for (; node && node->number != number; node = node->next)
		before = node;
	*info = (siginfo_t){.si_signo = number};
	if (node) {
		__builtin_memcpy(info, node->info, sizeof node->info);
		*(before ? &before->next : &task->queue) = node->next;
		if (task->queue_last == node)
			task->queue_last = before;
		for (other = node->next; other && other->number != number;)
			other = other->next;
		node->next = state.free;
		state.free = node;
		state.queued--;
	}
	if (!other)
		store_relaxed(task->pending, task->pending & ~SIGNAL_BIT(number));
	return true;
}

static bool take_from_kernel(uint64_t set, siginfo_t *info)
{
	static const struct timespec no_wait;

	set &= ~RUNTIME_SIGNALS;
	long number = set ? sys(SYS_rt_sigtimedwait, &set, info, &no_wait, sizeof set) : 0;

	if (number > 0)
		info->si_signo = (int)number; /* as the kernel has, unseen by static analysis */
	return number > 0;
}

static bool take_kept(uint64_t set, siginfo_t *info)
{
	if (!(state.kept & set))
		return false;
	int number = lowest(state.kept & set);

	*info = state.kept_info[number];
	state.kept &= ~SIGNAL_BIT(number);
	state.keeping &= ~SIGNAL_BIT(number);
	return true;
}

bool signal_take_from_process(uint64_t set, siginfo_t *info)
{
	/* A filter may forbid the call, and a thread under one is served by the kernel anyway. */
	bool may_ask = !this_worker()->confined || !mask_is_mirrored(this_task());

	return take_kept(set, info) || (may_ask && take_from_kernel(set, info));
}

void signal_keep_for_process(const siginfo_t *info)
{
	uint64_t bit = SIGNAL_BIT(info->si_signo);

	if (atomic_fetch_or(&state.keeping, bit) & bit)
		return;
	state.kept_info[info->si_signo] = *info;
	state.kept |= bit;
}

void signals_discard(struct task *task, uint64_t set)
{
	siginfo_t info;

	if (task) {
		while (signal_dequeue(task, set, &info))
			continue;
		return;
	}
	take_kept(set, &info);
	if (state.queued)
		for_each_thread (thread)
			if (task_of(thread)->pending & set && task_hold(task_of(thread)))
				signals_discard(task_of(thread), set);
}

void signals_move_to_kernel(struct task *self, uint64_t set)
{
	siginfo_t info;

	while (signal_dequeue(self, set, &info))
		sys(SYS_rt_tgsigqueueinfo, process_id, this_worker()->tid, info.si_signo, &info);
}

uint64_t signals_hand_to_exec(struct task *self, uint64_t set)
{
	uint64_t copied = (self->pending | state.kept) & self->mask & FAULT_SIGNALS;

	signals_move_to_kernel(self, set);
	for (uint64_t left = copied; left; left &= left - 1)
		sys(SYS_tgkill, process_id, this_worker()->tid, lowest(left));
	return copied;
}

void signals_drop_copies(uint64_t set)
{
	while (set && sys(SYS_rt_sigtimedwait, &set, NULL, &(struct timespec){0}, sizeof set) > 0)
		continue;
}

uint64_t signals_pending_for_process(void)
{
	uint64_t pending = 0;

	sys(SYS_rt_sigpending, &pending, sizeof pending);
	return pending | state.kept;
}

static bool wants(struct thread *thread, uint64_t bit)
{
	struct task *task = task_of(thread);

	/* The kernel serves a mirrored mask by itself. */
	return thread && thread->tid && bit & (~task->mask | task->awaited) &&
	       (!mask_is_mirrored(task) || bit & RUNTIME_SIGNALS) && task_hold(task);
}

static struct thread *running_taker(uint64_t bit)
{
	for (uint32_t i = 0; i < scheduler.created; i++) {
		struct worker *worker =
			scheduler.processors[++state.next_runner % scheduler.created]->worker;
		struct thread *thread = worker ? worker_thread(worker) : NULL;

		if (wants(thread, bit))
			return thread;
	}
	return NULL;
}

/* As in Linux, the main thread has first claim, unless the signal is about who used the CPU. */
static struct task *find_taker(int number)
{
	uint64_t bit = SIGNAL_BIT(number);
	struct thread *taker = bit & AIMED_AT_RUNNER ? running_taker(bit) : NULL;

	if (!taker && wants(thread_at(0), bit))
		taker = thread_at(0);
	if (!taker && wants(thread_at(state.last_taker[number]), bit))
		taker = thread_at(state.last_taker[number]);
	for (struct thread *next = thread_from(0); !taker && next;
	     next = thread_from(next->slot + 1))
		if (wants(next, bit))
			taker = next;
	if (taker)
		state.last_taker[number] = taker->slot;
	return task_of(taker);
}

void signals_route(void)
{
	uint64_t defaults = 0;
	siginfo_t info;

	/* A home that mirrors a mask cannot tell the process's signals from its own. */
	if (this_worker()->resident && mask_is_mirrored(task_of(this_worker()->resident))) {
		monitor_report_signal();
		return;
	}
	tasks_lock_take();
	uint64_t pending = signals_pending_for_process();

	/* Before any mask is read. Partner: signal_set_mask(). */
	if (pending | load_relaxed(signals_waiting))
		signals_waiting = pending;
	for (; pending; pending &= pending - 1) {
		int number = __builtin_ctzll(pending) + 1;
		uint64_t bit = SIGNAL_BIT(number);
		struct task *taker = find_taker(number);
		enum effect effect = signal_effect(number);

		if (!taker)
			continue;
		if (taker->awaited & bit || effect == EFFECT_HANDLER ||
		    (bit & RUNTIME_SIGNALS && effect != EFFECT_IGNORE)) {
			thread_interrupt(&taker->thread, ATTENTION_SIGNAL);
			continue;
		}
		signals_waiting &= ~bit;
		if (effect == EFFECT_IGNORE)
			while (signal_take_from_process(bit, &info))
				continue;
		else
			defaults |= bit;
	}
	if (defaults)
		signals_let_in(defaults);
	tasks_lock_release();
}

void signal_arrived(struct worker *worker, const siginfo_t *info, struct context *context)
{
	int number = info->si_signo;
	struct thread *thread = worker->resident ?: worker_thread(worker);
	bool aimed_here = (info->si_code > 0 && number == SIGSYS) ||
			  (worker->resident && (info->si_code == SI_TKILL || scheduler.stopped));

	if (SIGNAL_BIT(number) & RUNTIME_SIGNALS && !aimed_here) {
		worker->errands_done++; /* so that a call which this has cut short starts again */
		signal_keep_for_process(info);
		monitor_report_signal();
		return;
	}
	/* No other comes in until the thread has dealt with this one. */
	context->mask = worker->kernel_mask = ~RUNTIME_SIGNALS;
	if (!thread || worker->inbox_full) {
		if (!(SIGNAL_BIT(number) & RUNTIME_SIGNALS))
			sys(SYS_rt_tgsigqueueinfo, process_id, worker->tid, number, info);
		return;
	}
	worker->inbox = *info;
	worker->inbox_full = true;
	if (worker_thread(worker) == thread || mask_is_mirrored(task_of(thread))) {
		atomic_fetch_or(&thread->fiber.attention, ATTENTION_SIGNAL);
		if (worker->resident)
			worker_ring(worker);
	} else {
		worker->inbox_full = false; /* its resident is away, and would not look here */
		signal_keep_for_process(info);
		monitor_report_signal();
	}
}

void signal_collect_from_worker(int number)
{
	struct task *self = this_task();
	struct worker *worker = this_worker();
	siginfo_t info;

	info.si_code = SI_USER;
	if (number && !mask_is_mirrored(self) && take_from_kernel(SIGNAL_BIT(number), &info)) {
		tasks_lock_take();
		signal_post(self, &info);
		tasks_lock_release();
	}
	if (worker->inbox_full) {
		tasks_lock_take();
		enqueue(self, &worker->inbox, false);
		tasks_lock_release();
		worker->inbox_full = false;
	}
}

bool signal_pull_from_process(struct task *self)
{
	uint64_t set = signals_waiting & ~self->mask &
		       (mask_is_mirrored(self) ? RUNTIME_SIGNALS : UINT64_MAX);
	siginfo_t info;

	return set && signal_take_from_process(set, &info) && enqueue(self, &info, false) == 0;
}
