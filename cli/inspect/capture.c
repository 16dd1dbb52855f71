/* See capture.h. */
#include "cli/inspect/capture.h"

#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "cli/common/proc.h"

enum { ATTEMPTS = 40, ATTEMPTS_UNSTOPPED = 2, STOP_PATIENCE_US = 2000000, PAUSE_US = 50 };

struct capture {
	struct target *target;
	struct roster *roster;
	capture_fn *take;
	void *state;
	struct unwinder *unwinder;
	struct backtrace backtrace;
};

struct stop {
	int tid;    /* 0 if nothing is stopped */
	int signal; /* one that it was about to take */
};

static struct stop stop_kernel_thread(int tid)
{
	gint64 deadline = g_get_monotonic_time() + STOP_PATIENCE_US;
	siginfo_t info = {0};

	if (ptrace(PTRACE_SEIZE, tid, 0, 0) != 0 || ptrace(PTRACE_INTERRUPT, tid, 0, 0) != 0)
		return (struct stop){0};
	/* WNOWAIT leaves such a signal with the thread, in case we are killed before we let go. */
	while (waitid(P_PID, tid, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
	       !info.si_pid && g_get_monotonic_time() < deadline)
		g_usleep(PAUSE_US);
	if (info.si_code != CLD_TRAPPED)
		return (struct stop){0};
	return (struct stop){tid, info.si_status >> 8 ? 0 : info.si_status};
}

static void release(struct stop stop)
{
	if (stop.tid)
		ptrace(PTRACE_DETACH, stop.tid, 0, (long)stop.signal);
}

static bool read_registers(int tid, struct regs *regs)
{
	struct user_regs_struct r;

	if (ptrace(PTRACE_GETREGS, tid, 0, &r) != 0)
		return false;
	*regs = (struct regs){r.r8,  r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rdi,
			      r.rsi, r.rbp, r.rbx, r.rdx, r.rax, r.rcx, r.rsp, r.rip, r.eflags};
	return true;
}

/* The file reads "running", or "NUMBER ARGUMENT... SP PC" with -1 if stopped outside any call. */
static bool parse_position(const char *line, struct regs *regs)
{
	g_auto(GStrv) words = g_strsplit(line ? line : "", " ", 0);
	guint length = g_strv_length(words);

	if (length < 3)
		return false;
	*regs = (struct regs){
		.rax = strtol(words[0], NULL, 10),
		.rsp = (long)strtoul(words[length - 2], NULL, 16),
		.rip = (long)strtoul(words[length - 1], NULL, 16),
	};
	return true;
}

static char *read_position(struct target *target, int tid)
{
	return proc_read("/proc/%d/task/%d/syscall", target->pid, tid);
}

static bool unwind_off_cpu(struct capture *capture, struct member *member)
{
	if (member->record.fiber.on_cpu)
		return false;
	unwind_switched(capture->unwinder, (uintptr_t)member->record.fiber.sp, &capture->backtrace);
	return member_is_unchanged(capture->target, member);
}

static bool read_worker(struct capture *capture, const struct member *member, struct worker *worker)
{
	return target_read(capture->target, worker, (uintptr_t)member->record.worker,
			   sizeof(*worker));
}

/* Whether the member is running on this kernel thread, and has been since `before` was read. */
static bool still_runs_on(struct capture *capture, struct member *member,
			  const struct worker *before)
{
	struct worker now;

	return member_refresh(capture->target, member) && read_worker(capture, member, &now) &&
	       now.tid == before->tid && (uintptr_t)now.local.fiber == member->address &&
	       now.call_state / CALL_SEQUENCE == before->call_state / CALL_SEQUENCE;
}

/* In a blocking call, the program's registers are where the gate put them. */
static bool unwind_in_call(struct capture *capture, struct member *member,
			   const struct worker *worker)
{
	uintptr_t saved_at;
	struct regs regs;

	if ((uintptr_t)worker->local.fiber != member->address ||
	    !target_read(capture->target, &saved_at, member->address + offsetof(struct task, regs),
			 sizeof(saved_at)) ||
	    !target_read(capture->target, &regs, saved_at, sizeof(regs)))
		return false;
	unwind(capture->unwinder, &regs, &capture->backtrace);
	return still_runs_on(capture, member, worker) && member->state == STATE_IN_SYSCALL;
}

static bool unwind_asleep(struct capture *capture, struct member *member,
			  const struct worker *worker, int tid, const char *position)
{
	struct regs regs;

	if (!parse_position(position, &regs))
		return false;
	unwind(capture->unwinder, &regs, &capture->backtrace);
	g_autofree char *after = read_position(capture->target, tid);

	return g_strcmp0(position, after) == 0 && still_runs_on(capture, member, worker);
}

/* The thread may have left the worker before that stopped; then it stays put for a while. */
static bool unwind_stopped(struct capture *capture, struct member *member, int tid)
{
	struct worker worker;
	struct regs regs;

	if (!member_refresh(capture->target, member))
		return false;
	if (!member->record.fiber.on_cpu)
		return unwind_off_cpu(capture, member);
	if (!read_worker(capture, member, &worker) ||
	    (uintptr_t)worker.local.fiber != member->address ||
	    target_outer_tid(capture->target, worker.tid) != tid || !read_registers(tid, &regs))
		return false;
	unwind(capture->unwinder, &regs, &capture->backtrace);
	return true;
}

static bool unwind_by_worker(struct capture *capture, struct member *member)
{
	struct worker worker;
	struct regs regs;

	if (!read_worker(capture, member, &worker))
		return false;
	if (worker.call_state & CALL_ACTIVE)
		return unwind_in_call(capture, member, &worker);
	int tid = target_outer_tid(capture->target, worker.tid);
	g_autofree char *position = read_position(capture->target, tid);
	bool asleep_in_call = parse_position(position, &regs) && regs.rax >= 0;

	/* Read again, to leave the least time in which it could enter a call. */
	if (!asleep_in_call && read_worker(capture, member, &worker) &&
	    !(worker.call_state & CALL_ACTIVE)) {
		struct stop stop = stop_kernel_thread(tid);
		bool done = stop.tid && unwind_stopped(capture, member, tid);

		release(stop);
		if (stop.tid)
			return done;
	}
	return member->record.fiber.on_cpu &&
	       unwind_asleep(capture, member, &worker, tid, position);
}

/* Returns false if the thread has ended. */
static bool capture_one(struct capture *capture, struct member *member)
{
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		if (!member_refresh(capture->target, member))
			return false;
		if (unwind_off_cpu(capture, member))
			return true;
		if (!member->record.fiber.on_cpu && attempt < ATTEMPTS_UNSTOPPED)
			continue;
		if (unwind_by_worker(capture, member))
			return true;
		g_usleep(PAUSE_US * attempt);
	}
	capture->backtrace.depth = 0;
	return true;
}

static void *capture_each(void *state)
{
	struct capture *capture = state;

	for (guint i = 0; i < capture->roster->members->len; i++) {
		struct member *member = roster_at(capture->roster, i);

		if (capture_one(capture, member))
			capture->take(member, &capture->backtrace, capture->state);
	}
	return NULL;
}

void capture_all(struct target *target, struct roster *roster, capture_fn *take, void *state)
{
	struct capture capture = {target, roster, take, state, unwinder_new(target), {0}};
	/* Suspended, we would keep a worker stopped. */
	sighandler_t on_suspend = signal(SIGTSTP, SIG_IGN);

	/* The end of a tracer's thread also frees a worker that stopped only after we gave up. */
	g_thread_join(g_thread_new("capture", capture_each, &capture));
	signal(SIGTSTP, on_suspend);
	unwinder_free(capture.unwinder);
}
