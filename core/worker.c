#include "core/worker.h"

#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "core/blocking.h"
#include "core/monitor.h"
#include "vdso/clock.h"
#include "vdso/ticks.h"
#include "x86/gate.h"

/* A worker's mapping, from the bottom: a guard page, its stack, its signal stack, its record. */
enum {
	STACK_SIZE = 64 << 10,
	RECORD_AT = PAGE + STACK_SIZE + WORKER_SIGNAL_STACK_SIZE,
	MAPPING_SIZE = RECORD_AT + PAGE,
};
enum { BELL_QUIET, BELL_RUNG, BELL_SLEEPER, BELL_POLLER };
enum { UNSHARE_FIRST = 2 };

_Static_assert(sizeof(struct worker) <= PAGE, "a record has one page");

_Atomic(struct worker *) all_workers;
struct worker *leader;
int process_id;

static struct lock workers_lock;
static const struct call *errand;

static struct worker *map_record(void)
{
	char *mapping = pages_map(MAPPING_SIZE);

	if (!mapping)
		return NULL;
	sys(SYS_mprotect, mapping, PAGE, PROT_NONE);
	struct worker *worker = (struct worker *)(mapping + RECORD_AT);

	worker->local.self = &worker->local;
	worker->local.stack_top = mapping + PAGE + STACK_SIZE;
	worker->wait_ends = NO_DEADLINE;
	worker->next = all_workers;
	all_workers = worker;
	return worker;
}

static struct worker *find_record(void)
{
	for_each_worker (worker)
		if (worker->role == WORKER_UNUSED && worker->tid == 0)
			return worker;
	return map_record();
}

static int64_t monotonic_now(void)
{
	/* mnthread.h reads ticks too, from the program's side of the gate. */
	bool in_runtime = on_worker() && !this_worker()->local.in_program;

	return in_runtime ? time_now(TIMER_MONOTONIC) : clock_now(CLOCK_MONOTONIC);
}

bool workers_init(void)
{
	/* After a fork, the parent's workers are still here. */
	for (struct worker *next, *worker = all_workers; worker; worker = next) {
		next = worker->next;
		pages_unmap((char *)worker - RECORD_AT, MAPPING_SIZE);
	}
	all_workers = NULL;
	workers_lock = (struct lock){0};
	process_id = (int)sys(SYS_getpid);
	ticks_fallback = monotonic_now;
	leader = map_record();
	if (!leader)
		return false;
	leader->role = WORKER_HOME;
	leader->tid = process_id;
	gs_write(gs_of(&leader->local));
	return true;
}

long worker_equip(void)
{
	struct worker *self = this_worker();
	stack_t signal_stack = {.ss_sp = self->local.stack_top,
				.ss_size = WORKER_SIGNAL_STACK_SIZE};
	long result = sys(SYS_sigaltstack, &signal_stack, NULL);

	if (result < 0)
		return result;
	/* For calls from this range the kernel need not read the selector, which saves 20 ns. */
	return sys(SYS_prctl, SET_SYSCALL_USER_DISPATCH, 1, __ehdr_start,
		   __start_mn_trapped - __ehdr_start, &self->local.in_program);
}

void worker_set_mask(uint64_t mask)
{
	struct worker *self = this_worker();

	self->kernel_mask = mask & ~RUNTIME_SIGNALS;
	sys(SYS_rt_sigprocmask, SIG_SETMASK, &self->kernel_mask, NULL, sizeof mask);
}

static void worker_begin(void *record)
{
	struct worker *self = record;

	gs_write(gs_of(&self->local));
	if (self->role == WORKER_SERVICE && sys(SYS_close_range, 0, ~0U, UNSHARE_FIRST) != 0)
		worker_exit();
	if (!(self->forbidden & FORBIDDEN_EQUIPPING))
		worker_equip();
	worker_set_mask(UINT64_MAX);
	self->main();
	worker_exit();
}

struct worker *worker_start(enum worker_role role, void (*main)(void), unsigned long unshared)
{
	const unsigned long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND |
				    CLONE_THREAD | CLONE_SYSVSEM | CLONE_PARENT_SETTID |
				    CLONE_CHILD_CLEARTID |
				    CLONE_SETTLS; /* filters expect glibc's */
	struct worker *self = this_worker();
	uint64_t mask;
	long result = -ENOMEM;

	lock_take(&workers_lock, RANK_WORKERS);
	struct worker *worker = find_record();

	if (worker) {
		worker->role = role;
		worker->main = main;
		worker->call_state = worker->bell = 0;
		worker->resident = NULL;
		worker->dismissed = worker->inbox_full = false;
		worker->cpu_mark = worker->cpu_marked_at = 0;
		worker->charged = 0;
		worker->changed = self->changed || unshared;
		worker->confined = self->confined || unshared & CLONE_FILES;
		worker->forbidden = self->forbidden;
		worker->errand_result = self->errand_result;
		struct call call = {SYS_clone,
				    {(long)(flags & ~unshared), (long)worker->local.stack_top,
				     (long)&worker->tid, (long)&worker->tid, (long)fs_read()}};

		/* It inherits the mask, and can take no signal before it has a stack for that. */
		mask = swap_kernel_mask(UINT64_MAX);
		result = clone_call(&call, worker_begin, worker, worker->local.stack_top);
		swap_kernel_mask(mask);
		if (result < 0)
			worker->role = WORKER_UNUSED;
	}
	lock_release(&workers_lock, RANK_WORKERS);
	count(result < 0 ? COUNT_WORKERS_REFUSED : COUNT_WORKERS_STARTED);
	return result < 0 ? NULL : worker;
}

void worker_exit(void)
{
	struct worker *self = this_worker();

	lock_take(&workers_lock, RANK_WORKERS);
	self->role = WORKER_UNUSED;
	lock_release(&workers_lock, RANK_WORKERS);
	for (;;)
		sys(SYS_exit, 0);
}

void worker_ring(struct worker *worker)
{
	uint32_t state = atomic_exchange(&worker->bell, BELL_RUNG);

	if (state == BELL_SLEEPER)
		sys(SYS_futex, &worker->bell, FUTEX_WAKE_PRIVATE, 1);
	else if (unlikely(state == BELL_POLLER))
		worker_kick(worker, NULL);
}

bool worker_sleep(struct deadline deadline)
{
	_Atomic uint32_t *bell = &this_worker()->bell;
	struct timespec until = ns_to_timespec(max64(deadline.ns, 0));
	int op = FUTEX_WAIT_BITSET_PRIVATE |
		 (deadline.clock == TIMER_REALTIME ? FUTEX_CLOCK_REALTIME : 0);
	uint32_t quiet = BELL_QUIET;

	if (atomic_compare_exchange_strong(bell, &quiet, BELL_SLEEPER))
		while (*bell == BELL_SLEEPER &&
		       sys(SYS_futex, bell, op, BELL_SLEEPER, deadline.ns == NEVER ? NULL : &until,
			   NULL, FUTEX_BITSET_MATCH_ANY) != -ETIMEDOUT)
			continue;
	return atomic_exchange(bell, BELL_QUIET) == BELL_RUNG;
}

bool worker_sleep_or_poll(int fd)
{
	_Atomic uint32_t *bell = &this_worker()->bell;
	uint32_t quiet = BELL_QUIET;
	uint64_t mask;

	/* The kick that rings must not be spent before the wait begins. */
	mask = swap_kernel_mask(UINT64_MAX);
	if (atomic_compare_exchange_strong(bell, &quiet, BELL_POLLER))
		sys(SYS_ppoll, (&(struct pollfd){fd, POLLIN, 0}), 1, NULL, &mask, sizeof mask);
	bool rung = atomic_exchange(bell, BELL_QUIET) == BELL_RUNG;

	swap_kernel_mask(mask);
	return rung;
}

void worker_signal(struct worker *worker)
{
	static const siginfo_t spare_kick = {.si_code = SI_QUEUE};
	long result = sys(SYS_tgkill, process_id, worker->tid, KICK_SIGNAL);

	if (result == -EAGAIN)
		result = sys(SYS_tgkill, process_id, worker->tid, SPARE_KICK_SIGNAL);
	if (result != 0 && !this_worker()->confined) /* a filter may refuse that call alone */
		result = sys(SYS_rt_tgsigqueueinfo, process_id, worker->tid, SPARE_KICK_SIGNAL,
			     &spare_kick);
	if (result == 0)
		return;
	atomic_fetch_and(&worker->call_state, ~CALL_KICKED);
	if (result != -ESRCH) { /* the monitor's may be allowed */
		worker->kick_refused = true;
		monitor_report_refused_kick();
	}
}

void worker_summon(struct worker *worker)
{
	atomic_fetch_or(&worker->call_state, CALL_KICKED);
	worker_signal(worker);
}

void workers_run_errand(const struct call *call)
{
	struct worker *self = this_worker();

	lock_take(&workers_lock, RANK_WORKERS);
	errand = call;
	for_each_worker (worker) {
		worker->errand_due = worker->role != WORKER_UNUSED;
		if (worker != self && worker->errand_due)
			worker_summon(worker);
	}
	worker_do_errand(self);
	/* One that is on its way out must be gone, as it still has what the errand takes away. */
	for_each_worker (worker)
		for (unsigned steps = 0;
		     worker->tid && (worker->errand_due || worker->role == WORKER_UNUSED);)
			back_off(&steps);
	errand = NULL;
	lock_release(&workers_lock, RANK_WORKERS);
}

void worker_do_errand(struct worker *self)
{
	/* A second kick may interrupt the first one's handler. */
	if (!self->errand_due || atomic_exchange(&self->on_errand, true))
		return;
	if (self->errand_due) {
		self->errand_result = plain_call(errand);
		self->errands_done++;
		self->errand_due = false;
	}
	self->on_errand = false;
}

uint64_t counter_total(enum counter counter)
{
	uint64_t total = 0;

	for_each_worker (worker)
		total += *(volatile uint64_t *)&worker->counters[counter];
	return total;
}

long on_worker_stack(long (*run)(void *), void *argument)
{
	struct worker *self = this_worker();
	uintptr_t depth = (uintptr_t)self - (uintptr_t)__builtin_frame_address(0);

	if (depth < RECORD_AT)
		return run(argument);
	return call_on_stack(run, argument, self->local.stack_top);
}

static long read_clock(void *id)
{
	return clock_now((clockid_t)(long)id);
}

int64_t time_now(enum timer_clock clock)
{
	return on_worker_stack(read_clock, clock == TIMER_REALTIME ? (void *)CLOCK_REALTIME
								   : (void *)CLOCK_MONOTONIC);
}
