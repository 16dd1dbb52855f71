/* Going M:N, inside the clone call for the program's first thread. */
#include "preload/runtime.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

#include "core/buffer.h"
#include "core/cpu_limit.h"
#include "core/cpu_time.h"
#include "core/futex_table.h"
#include "core/idle.h"
#include "core/monitor.h"
#include "core/pin.h"
#include "core/solitude.h"
#include "core/stack_pool.h"
#include "core/text.h"
#include "preload/clocks.h"
#include "preload/conditions.h"
#include "preload/interpose.h"
#include "preload/linux/calls.h"
#include "preload/linux/clone.h"
#include "preload/linux/cpu_split.h"
#include "preload/linux/cycle_counter.h"
#include "preload/linux/deaths.h"
#include "preload/linux/descriptor.h"
#include "preload/linux/memory.h"
#include "preload/linux/own_descriptors.h"
#include "preload/linux/seccomp.h"
#include "preload/linux/shared_memory.h"
#include "preload/linux/signal.h"
#include "preload/message.h"
#include "preload/options.h"
#include "preload/report/report.h"
#include "preload/rewrite.h"
#include "preload/trap.h"
#include "vdso/ticks.h"
#include "x86/gate.h"

enum { STRICT_EXIT_STATUS = 125, GET_SECCOMP = 21, DESCRIPTORS_EXAMINED = 1024 };

struct runtime runtime;

void runtime_fall_back(void)
{
	char line[256];
	struct text text = TEXT_IN(line);

	if (__atomic_exchange_n(&runtime.fell_back, true, __ATOMIC_RELAXED))
		return;
	report_fallback();
	if (options.disable)
		return;
	text_add(&text, options.strict ? "exiting, as MNTHREAD_STRICT forbids native threads: "
				       : "using native threads: ");
	text_add(&text, runtime.obstacle);
	message(line);
	if (options.strict)
		sys(SYS_exit_group, STRICT_EXIT_STATUS);
}

void runtime_forget(bool own_descriptor_table)
{
	runtime.active = false;
	rewrite_lock = (struct lock){0};
	if (own_descriptor_table && !this_worker()->confined)
		own_descriptors_close();
	seccomp_note_fork();
	conditions_forget();
	clocks_stop();
	report_forget();
}

/* What only /proc can tell of the process. Without it, the answers are the likely ones. */
struct circumstances {
	bool traced, filtered, threaded, locks_memory, signals_aimed_at_main;
	uint64_t filters, descriptors;
};

static uint64_t field(const char *text, const char *key, unsigned base)
{
	const char *value = text_find(text, key);

	return value ? text_number(&value, base) : 0;
}

static void look_at_timer(const char *line, void *circumstances)
{
	enum { THREAD_CLOCK_BIT = 4, DEVICE_CLOCK = 3 };
	struct circumstances *found = circumstances;
	const char *negative = text_after(line, "ClockID: -");
	uint64_t clock = negative ? -text_number(&negative, 10) : 0;

	found->signals_aimed_at_main |=
		text_find(line, "/tid.") || (clock & THREAD_CLOCK_BIT && clock % 4 != DEVICE_CLOCK);
}

static bool main_owns_a_descriptor(int64_t table_size)
{
	for (int fd = 0; fd < min64(table_size, DESCRIPTORS_EXAMINED); fd++) {
		struct f_owner_ex owner = {0};

		if (sys(SYS_fcntl, fd, F_GETOWN_EX, &owner) == 0 && owner.type == F_OWNER_TID &&
		    owner.pid)
			return true;
	}
	return false;
}

static struct circumstances look_around(void)
{
	char text[PAGE];
	struct circumstances found = {0};

	if (text_read_file("/proc/self/status", text, sizeof text) < 0 ||
	    !text_find(text, "\nSeccomp:")) {
		found.filtered = sys(SYS_prctl, GET_SECCOMP) != 0;
		return found;
	}
	found.traced = field(text, "\nTracerPid:", 10);
	found.filtered = field(text, "\nSeccomp:", 10);
	found.locks_memory = field(text, "\nVmLck:", 10);
	found.filters = field(text, "\nSeccomp_filters:", 10);
	found.threaded = !text_find(text, "\nThreads:\t1\n");
	found.signals_aimed_at_main = field(text, "\nSigPnd:", 16);
	found.descriptors = field(text, "\nFDSize:", 10);
	text_read_lines("/proc/self/timers", look_at_timer, &found);
	return found;
}

static const char *find_obstacle(struct circumstances *found)
{
	const char *obstacle = seccomp_early_obstacle();

	if (obstacle)
		return obstacle;
	if (gs_read())
		return "the program uses the GS base";
	*found = look_around();
	if (found->threaded)
		return "a thread was started in a way that could not be intercepted";
	if (found->filtered && (obstacle = seccomp_probe(found->filters)))
		return obstacle;
	return cycle_counter_obstacle(found->filtered) ?: rewrite_obstacle() ?: trap_obstacle();
}

static bool start_kernel_threads(void)
{
	struct monitor_hooks hooks = {.follow_cpu_limit = !options.workers,
				      .on_signal = signals_route,
				      .reap = deaths_reap};

	if (!monitor_start(hooks))
		return false;
	start_helper();
	for (unsigned steps = 0; !scheduler.starved; back_off(&steps))
		if (counter_total(COUNT_WORKERS_STARTED) > 1)
			return true;
	pool_stop();
	return false;
}

/* Everything that can fail for want of memory or kernel threads. The program sees none of it. */
static struct task *build(const struct circumstances *found)
{
	struct thread *main;

	ticks_init();
	if (!processors_init(options.workers ?: cpu_limit(0)) || !futex_table_init() ||
	    !(main = threads_init(process_id)) || !descriptors_init())
		return NULL;
	buffers_init();
	solitude_init();
	memory_init(found->locks_memory);
	clone_init();
	cpu_timers_init();
	cpu_splits_init();
	privileges_init();
	shared_memory_init();
	task_adopt_main(task_of(main));
	signals_init(task_of(main));
	own_descriptors_open();
	if (start_kernel_threads())
		return task_of(main);
	own_descriptors_close();
	return NULL;
}

static long start(void *circumstances)
{
	const struct circumstances *found = circumstances;
	struct task *main = build(found);

	if (!main)
		return false;
	runtime.activations++;
	runtime.active = true;
	if (found->signals_aimed_at_main || main_owns_a_descriptor((int64_t)found->descriptors))
		thread_pin(&main->thread, PIN_SIGNALS);
	if (pinned_by_request())
		thread_pin(&main->thread, PIN_REQUESTED);
	deaths_init();
	task_stop_rseq();
	worker_equip();
	signals_take_over(main);
	trap_learn_frame_format();
	if (found->traced)
		rewrite_all_of_libc(); /* a debugger would stop at every trap */
	else
		conditions_start(); /* and its breakpoints would break a detour */
	clocks_start();
	report_start();
	unpin_self(PIN_CALL);
	return true;
}

static long activate(void *unused)
{
	struct circumstances found = {0};
	uint64_t mask;

	(void)unused;
	const char *obstacle = find_obstacle(&found);

	if (obstacle == seccomp_probe_later)
		return -EAGAIN;
	if ((runtime.obstacle = obstacle)) {
		runtime_fall_back();
		return 0;
	}
#ifndef NDEBUG
	perturb_seed = options.seed;
#endif
	mask = swap_kernel_mask(UINT64_MAX);
	if (workers_init()) {
		leader->kernel_mask = mask;
		if (start(&found))
			return 1;
	}
	gs_write(0);
	swap_kernel_mask(mask);
	return -EAGAIN;
}

bool gate_first_clone(struct regs *regs)
{
	static _Alignas(16) char stack[48 << 10]; /* the caller may be a small coroutine */

	/* If active, this is a process that shares our memory, or a thread with its own GS. */
	if (runtime.active || runtime.obstacle || !clone_makes_thread(regs))
		return false;
	long result = call_on_stack(activate, NULL, stack + sizeof stack);

	if (result < 0) {
		regs->rax = result;
		regs->rip += SYSCALL_LENGTH; /* so that going back to the site goes past it */
	}
	return result > 0;
}
