/*
 * The reporter: one kernel thread, started only on request, that writes the stats file and trace.
 *
 * It has a descriptor table of its own, so the program can neither close its files nor run it out
 * of numbers, and a slow disk stalls nobody else. Whoever needs the files up to date asks it for a
 * round and waits a bounded time: the asker may be under a filter that forbids writing them itself.
 */
#include "preload/report/report.h"

#include <linux/futex.h>

#include "core/monitor.h"
#include "core/trace.h"
#include "preload/options.h"
#include "preload/report/census.h"
#include "preload/report/trace_file.h"
#include "vdso/clock.h"

#define STATS_INTERVAL SECOND
#define BUSY_TRACE_INTERVAL (10 * MILLISECOND)
#define IDLE_TRACE_INTERVAL (50 * MILLISECOND)
#define FIRST_ROUND_PATIENCE (200 * MILLISECOND)
#define PATIENCE (2 * SECOND)

/* Counting the threads may take one part in this many of the time. */
enum { THREAD_COUNT_SHARE = 300 };

static struct output stats, trace_output;

static struct reporter {
	_Atomic(struct worker *) worker;
	_Atomic uint32_t asked;	   /* rounds; anyone adds */
	_Atomic uint32_t answered; /* a futex; the reporter writes */
	_Atomic bool stuck;	   /* a wait has run out, and no round has ended since */
	_Atomic bool root_changes, must_stop;

	/* The reporter's own. */
	struct thread_census threads;
	int64_t threads_due;
} reporter;

static const void *view_in_place(struct view *view, const void *address, size_t size)
{
	(void)view, (void)size;
	return address;
}

static struct view own_view = {&mnthread_layout, view_in_place};

static void write_stats(int pid)
{
	static struct census census;
	static char buffer[STATS_TEXT_SIZE];
	struct text text = TEXT_IN(buffer);

	census_take(&own_view, &reporter.threads, &census);
	census.pid = pid;
	stats_text(&text, &census);
	output_complain(&stats, output_replace(&stats, buffer, text.length));
}

static void refresh_stats(bool on_request)
{
	if (!output_is_wanted(&stats))
		return;
	if (!on_request)
		monitor_refresh_limit();
	int64_t now = time_now(TIMER_MONOTONIC);

	if (on_request || now >= reporter.threads_due) {
		int64_t cpu_before = clock_now(CLOCK_THREAD_CPUTIME_ID);

		census_count_threads(&own_view, &reporter.threads);
		reporter.threads_due = now + (clock_now(CLOCK_THREAD_CPUTIME_ID) - cpu_before) *
						     THREAD_COUNT_SHARE;
	}
	write_stats(process_id);
}

static void answer(uint32_t round)
{
	reporter.stuck = false;
	reporter.answered = round;
	sys(SYS_futex, &reporter.answered, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void reporter_main(void)
{
	int64_t stats_due = 0;

	for (;;) {
		/* Askers set their flags before they add to `asked`. */
		uint32_t round = reporter.asked;
		bool on_request = round != reporter.answered;
		bool root_changes = reporter.root_changes, must_stop = reporter.must_stop;
		bool traced = trace_file_flush(&trace_output);
		int64_t now = time_now(TIMER_MONOTONIC);

		if (on_request || now >= stats_due) {
			refresh_stats(on_request);
			stats_due = now + STATS_INTERVAL;
		}
		if (root_changes) {
			output_leave_directory(&stats);
			output_leave_directory(&trace_output);
		}
		if (must_stop)
			break;
		if (on_request)
			answer(round);
		int64_t trace_due = now + (traced ? BUSY_TRACE_INTERVAL : IDLE_TRACE_INTERVAL);

		worker_sleep((struct deadline){min64(stats_due, trace_enabled ? trace_due : NEVER),
					       TIMER_MONOTONIC});
	}
	trace_enabled = false;
	output_close(&stats);
	output_close(&trace_output);
	reporter.worker = NULL;
	answer(reporter.asked);
	worker_exit();
}

static void ask_for_round(int64_t patience)
{
	struct worker *worker = reporter.worker;

	if (!worker || worker == this_worker())
		return;
	uint32_t round = ++reporter.asked, answered;
	int64_t deadline = time_now(TIMER_MONOTONIC) + patience;

	worker_ring(worker);
	while ((int32_t)((answered = reporter.answered) - round) < 0 && reporter.worker &&
	       !reporter.stuck) {
		int64_t left = deadline - time_now(TIMER_MONOTONIC);
		struct timespec time = ns_to_timespec(max64(left, 0));

		if (left <= 0) {
			reporter.stuck = patience == PATIENCE;
			return;
		}
		sys(SYS_futex, &reporter.answered, FUTEX_WAIT_PRIVATE, answered, &time);
	}
}

void report_init(void)
{
	output_init(&stats, "MNTHREAD_STATS", options.stats);
	output_init(&trace_output, "MNTHREAD_TRACE", options.trace);
}

void report_start(void)
{
	if (!output_is_wanted(&stats) && !output_is_wanted(&trace_output))
		return;
	output_start(&stats, process_id);
	output_start(&trace_output, process_id);
	if (output_is_wanted(&trace_output))
		trace_file_start(&trace_output);
	reporter.asked = 1;
	reporter.worker = worker_start(WORKER_SERVICE, reporter_main, 0);
	if (!reporter.worker) {
		trace_enabled = false;
		output_complain(&stats, -EAGAIN);
		output_complain(&trace_output, -EAGAIN);
	}
	/* The files are then ours before any child can want them. */
	ask_for_round(FIRST_ROUND_PATIENCE);
}

void report_fallback(void)
{
	static _Atomic int written_for;

	if (!output_is_wanted(&stats))
		return;
	int pid = sys(SYS_getpid);

	if (atomic_exchange(&written_for, pid) == pid)
		return;
	output_start(&stats, pid);
	write_stats(pid);
	output_close(&stats);
}

void report_finish(void)
{
	ask_for_round(PATIENCE);
}

void report_root_changes(void)
{
	if (!atomic_exchange(&reporter.root_changes, true))
		ask_for_round(PATIENCE);
}

void report_user_changes(uint32_t user)
{
	if (user == 0 || user == UINT32_MAX || stats.not_sticky || !output_is_wanted(&stats))
		return;
	if (atomic_exchange(&stats.heir, user) != user)
		ask_for_round(PATIENCE);
}

void report_stop(void)
{
	struct worker *worker = reporter.worker;

	if (!worker)
		return;
	int32_t tid = worker->tid;
	unsigned steps = 0;

	reporter.must_stop = true;
	ask_for_round(PATIENCE);
	while (!reporter.worker && worker->tid == tid && tid)
		back_off(&steps);
}

void report_forget(void)
{
	trace_forget();
	memset(&reporter, 0, sizeof(reporter));
}
