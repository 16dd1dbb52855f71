#include "preload/linux/seccomp.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "preload/linux/calls.h"
#include "preload/linux/clone.h"
#include "preload/linux/deaths.h"
#include "preload/linux/signal.h"
#include "preload/options.h"
#include "preload/rewrite.h"
#include "x86/user_memory.h"

enum need {
	ESSENTIAL,
	OPTIONAL /* it may fail, but not kill */,
	EQUIPS /* a new worker's */,
	MAPS,
	REPORTS /* optional too, and only made for a stats file or a trace */
};
enum { STEP_BUDGET = 100000, DEEPEST_BRANCH = 64, BAD = -1 };

#define FIXED(index) (1 << (index))

/* Our calls, with arguments that do no harm. `fixed` marks those that are the same in real use. */
static const struct own_call {
	struct call call;
	int fixed;
	enum need need;
} own_calls[] = {
	{{SYS_sigaltstack, {0}}, 0, EQUIPS},
	{{SYS_prctl, {SET_SYSCALL_USER_DISPATCH, BAD}}, FIXED(0), EQUIPS},
	{{SYS_prctl, {PR_GET_NAME}}, FIXED(0), ESSENTIAL},
	{{SYS_prctl, {PR_GET_TID_ADDRESS}}, FIXED(0), OPTIONAL},
	{{SYS_prctl, {PR_GET_TSC}}, FIXED(0), OPTIONAL},
	{{SYS_mprotect, {1, 0, PROT_READ | PROT_WRITE | PROT_EXEC}}, FIXED(2), ESSENTIAL},
	{{SYS_mmap, {0, 0, PROT_READ | PROT_EXEC}}, FIXED(2), ESSENTIAL},
	{{SYS_mmap, {0, 0, PROT_READ | PROT_WRITE}}, FIXED(2), MAPS},
	{{SYS_munmap, {1}}, 0, MAPS},
	{{SYS_madvise, {1, 0, GUARD_INSTALL}}, FIXED(2), OPTIONAL},
	{{SYS_madvise, {1, 0, MADV_NOHUGEPAGE}}, FIXED(2), OPTIONAL},
	{{SYS_clone, {0x3d0e00}}, FIXED(0), ESSENTIAL}, /* a thread without CLONE_VM: EINVAL */
	{{SYS_epoll_create1, {BAD}}, 0, ESSENTIAL},
	{{SYS_epoll_ctl, {BAD}}, 0, ESSENTIAL},
	{{SYS_epoll_wait, {BAD}}, 0, ESSENTIAL},
	{{SYS_epoll_pwait2, {BAD}}, 0, OPTIONAL},
	{{SYS_eventfd2, {0, BAD}}, 0, ESSENTIAL},
	{{SYS_signalfd4, {BAD}}, 0, ESSENTIAL},
	{{SYS_ppoll, {0, BAD}}, 0, ESSENTIAL},
	{{SYS_poll, {0, 0, 0}}, 0, ESSENTIAL},
	{{SYS_pselect6, {BAD}}, 0, ESSENTIAL},
	{{SYS_read, {BAD}}, 0, ESSENTIAL}, /* else our substitutes would get round the filter */
	{{SYS_write, {BAD}}, 0, ESSENTIAL},
	{{SYS_readv, {BAD}}, 0, ESSENTIAL},
	{{SYS_writev, {BAD}}, 0, ESSENTIAL},
	{{SYS_recvfrom, {BAD}}, 0, ESSENTIAL},
	{{SYS_sendto, {BAD}}, 0, ESSENTIAL},
	{{SYS_recvmsg, {BAD}}, 0, ESSENTIAL},
	{{SYS_sendmsg, {BAD}}, 0, ESSENTIAL},
	{{SYS_preadv2, {BAD}}, 0, OPTIONAL},
	{{SYS_pwritev2, {BAD}}, 0, OPTIONAL},
	{{SYS_getsockopt, {BAD, SOL_SOCKET}}, FIXED(1), ESSENTIAL},
	{{SYS_fcntl, {BAD}}, 0, ESSENTIAL},
	{{SYS_ioctl, {BAD, 0x5401}}, FIXED(1), OPTIONAL}, /* TCGETS */
	{{SYS_fstat, {BAD}}, 0, ESSENTIAL},
	{{SYS_newfstatat, {BAD}}, 0, OPTIONAL},
	{{SYS_openat, {BAD}}, 0, OPTIONAL},
	{{SYS_close_range, {1, 0}}, 0, OPTIONAL},
	{{SYS_readlink, {0}}, 0, OPTIONAL},
	{{SYS_memfd_create, {0}}, 0, OPTIONAL},
	{{SYS_tgkill, {0}}, 0, ESSENTIAL},
	{{SYS_rt_tgsigqueueinfo, {0}}, 0, OPTIONAL},
	{{SYS_rt_sigaction, {0}}, 0, ESSENTIAL},
	{{SYS_rt_sigpending, {0}}, 0, ESSENTIAL},
	{{SYS_rt_sigtimedwait, {0}}, 0, ESSENTIAL},
	{{SYS_clock_gettime, {BAD}}, 0, ESSENTIAL},
	{{SYS_prlimit64, {0, BAD}}, 0, OPTIONAL},
	{{SYS_sched_getaffinity, {0}}, 0, OPTIONAL},
	{{SYS_sched_getattr, {BAD}}, 0, OPTIONAL},
	{{SYS_getpriority, {BAD}}, 0, OPTIONAL},
	{{SYS_ioprio_get, {BAD}}, 0, OPTIONAL},
	{{SYS_get_robust_list, {0}}, 0, OPTIONAL},
	{{SYS_capget, {0}}, 0, OPTIONAL},
	{{SYS_getrusage, {BAD}}, 0, OPTIONAL},
	{{SYS_sched_yield, {0}}, 0, OPTIONAL},
	{{SYS_brk, {0}}, 0, OPTIONAL},
	{{SYS_getpid, {0}}, 0, ESSENTIAL},
	{{SYS_getuid, {0}}, 0, ESSENTIAL},
	{{SYS_set_tid_address, {0}}, 0, OPTIONAL},
	{{SYS_renameat, {BAD}}, 0, REPORTS},
	{{SYS_unlinkat, {BAD}}, 0, REPORTS},
	{{SYS_flock, {BAD}}, 0, REPORTS},
	{{SYS_fchown, {BAD}}, 0, REPORTS},
};

static bool may_fail(const struct own_call *own)
{
	return own->need == OPTIONAL || own->need == REPORTS;
}

static bool is_made(const struct own_call *own)
{
	return own->need != REPORTS || options.stats[0] || options.trace[0];
}

static const char forbidden[] = "a seccomp filter forbids calls that the scheduler makes";
const char seccomp_probe_later[] = "no process can be started just now";
static const char *early_obstacle;
static uint64_t filters_seen;
static _Atomic bool cycle_counter_guarded; /* on every kernel thread */

struct trial {
	const struct sock_filter *code;
	size_t length;
	const struct own_call *own;
	long steps_left;
};

/* A word of struct seccomp_data, if we know it. */
static bool load_word(const struct own_call *own, uint32_t offset, uint32_t *word)
{
	uint32_t argument = (offset - offsetof(struct seccomp_data, args)) / sizeof(uint64_t);

	if (offset < offsetof(struct seccomp_data, instruction_pointer))
		*word = offset == 0 ? (uint32_t)own->call.nr : AUDIT_ARCH_X86_64;
	else if (argument < 6 && own->fixed & FIXED(argument))
		*word = (uint32_t)((uint64_t)own->call.arg[argument] >> (offset % 8 * 8));
	else
		return false;
	return true;
}

static bool holds(const struct sock_filter *jump, uint32_t value)
{
	switch (BPF_OP(jump->code)) {
	case BPF_JEQ:
		return value == jump->k;
	case BPF_JGT:
		return value > jump->k;
	case BPF_JGE:
		return value >= jump->k;
	default:
		return value & jump->k;
	}
}

/* Whether every path from instruction `at` is acceptable. Unknown values take both branches. */
static bool permits_from(struct trial *trial, size_t at, bool known, uint32_t value, int depth)
{
	for (struct sock_filter step; at < trial->length && trial->steps_left-- > 0 &&
				      user_copy(&step, &trial->code[at], sizeof step);
	     at++) {
		uint32_t action = step.k & SECCOMP_RET_ACTION_FULL;

		if (BPF_CLASS(step.code) == BPF_RET)
			return BPF_RVAL(step.code) == BPF_K &&
			       (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ||
				(action == SECCOMP_RET_ERRNO && may_fail(trial->own)));
		if (step.code == (BPF_LD | BPF_W | BPF_ABS)) {
			known = load_word(trial->own, step.k, &value);
		} else if (step.code == (BPF_ALU | BPF_AND | BPF_K)) {
			value &= step.k;
		} else if (step.code == (BPF_JMP | BPF_JA)) {
			at += step.k;
		} else if (BPF_CLASS(step.code) != BPF_JMP) {
			known = false;
		} else if (known && BPF_SRC(step.code) == BPF_K) {
			at += holds(&step, value) ? step.jt : step.jf;
		} else {
			if (depth == DEEPEST_BRANCH ||
			    !permits_from(trial, at + 1 + step.jt, known, value, depth + 1))
				return false;
			at += step.jf;
		}
	}
	return false;
}

struct request {
	bool installs, to_all_threads;
	const struct sock_fprog *program; /* NULL for strict mode */
};

static struct request request_in(const struct call *call)
{
	bool by_prctl = call->nr == SYS_prctl;
	long mode = by_prctl ? call->arg[1] - SECCOMP_MODE_STRICT : (uint32_t)call->arg[0];
	bool filters = mode == SECCOMP_SET_MODE_FILTER;
	/* libseccomp probes the kernel by asking for strict mode with a flag. */
	bool strict = mode == SECCOMP_SET_MODE_STRICT &&
		      (by_prctl || (!(uint32_t)call->arg[1] && !call->arg[2]));

	if (by_prctl && (int)call->arg[0] != PR_SET_SECCOMP)
		return (struct request){0};
	return (struct request){strict || (filters && call->arg[2]),
				!by_prctl && filters && call->arg[1] & SECCOMP_FILTER_FLAG_TSYNC,
				filters ? (void *)call->arg[2] : NULL};
}

static bool permits_call(const struct sock_fprog *given, const struct own_call *own)
{
	struct sock_fprog program;

	return given && user_copy(&program, given, sizeof program) &&
	       permits_from(&(struct trial){program.filter, program.len, own, STEP_BUDGET}, 0,
			    false, 0, 0);
}

/* `needs` has a bit for each kind of call to try. */
static bool permits(const struct sock_fprog *given, unsigned needs)
{
	for (const struct own_call *own = own_calls; own < own_calls + LENGTH(own_calls); own++)
		if (needs & 1U << own->need && is_made(own) && !permits_call(given, own))
			return false;
	return true;
}

/* Few programs make us need this call, so a filter without it confines nobody. */
static bool guards_cycle_counter(const struct sock_fprog *given)
{
	static const struct own_call switching = {{SYS_prctl, {PR_SET_TSC}}, FIXED(0), ESSENTIAL};

	return !permits_call(given, &switching);
}

bool seccomp_guards_cycle_counter(void)
{
	return cycle_counter_guarded || this_worker()->forbidden & FORBIDDEN_SET_TSC;
}

void seccomp_note_early(const struct call *call)
{
	struct request request = request_in(call);

	if (!request.installs)
		return;
	if (!permits(request.program, UINT32_MAX))
		early_obstacle = forbidden;
	if (guards_cycle_counter(request.program))
		cycle_counter_guarded = true;
	filters_seen++;
}

void seccomp_note_fork(void)
{
	if (this_worker()->confined && this_thread()->pins & PIN_BIT(PIN_SECCOMP))
		early_obstacle = forbidden;
}

const char *seccomp_early_obstacle(void)
{
	return early_obstacle;
}

static _Noreturn void try_own_calls(void *unused)
{
	(void)unused;
	sys(SYS_prlimit64, 0, RLIMIT_CORE, &(struct rlimit){0}, NULL);
	sys(SYS_prctl, PR_SET_DUMPABLE, 0);
	for (const struct own_call *own = own_calls; own < own_calls + LENGTH(own_calls); own++) {
		long result = is_made(own) ? plain_call(&own->call) : 0;

		if (!may_fail(own) && (result == -EPERM || result == -EACCES || result == -ENOSYS))
			sys(SYS_exit_group, 1);
	}
	for (;;)
		sys(SYS_exit_group, 0);
}

const char *seccomp_probe(uint64_t filters)
{
	_Alignas(16) char stack[1024];
	uint64_t mask;
	int status = 1;

	if (filters && filters <= filters_seen)
		return NULL;
	/* It sends no signal when it ends, so the program's waits never see it. */
	mask = swap_kernel_mask(UINT64_MAX);
	long child = clone_call(&(struct call){SYS_clone, {0}}, try_own_calls, NULL,
				stack + sizeof stack);

	if (child > 0)
		sys(SYS_wait4, child, &status, __WALL, NULL);
	swap_kernel_mask(mask);
	if (child == -EAGAIN || child == -ENOMEM)
		return seccomp_probe_later;
	if (child < 0)
		return "a seccomp filter is in force, and no process could be started to test it";
	return status == 0 ? NULL : forbidden;
}

static void confine(struct worker *home, unsigned limits)
{
	home->confined = true;
	home->forbidden |= limits;
}

static bool can_kill_a_thread(const struct sock_fprog *given)
{
	struct sock_fprog program;
	struct sock_filter step;

	if (!given || !user_copy(&program, given, sizeof program))
		return true;
	for (size_t at = 0; at < program.len && user_copy(&step, &program.filter[at], sizeof step);
	     at++)
		if (BPF_CLASS(step.code) == BPF_RET &&
		    (BPF_RVAL(step.code) != BPF_K ||
		     (step.k & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_KILL_THREAD))
			return true;
	return false;
}

/* The kernel checks flags, length and permission before it reads the code. Returns 0 or -errno. */
static long rehearse(struct call call)
{
	struct sock_fprog program;

	if (!user_copy(&program, (void *)call.arg[2], sizeof program))
		return -EFAULT;
	program.filter = (struct sock_filter *)BAD;
	call.arg[2] = (long)&program;
	long result = plain_call(&call);

	return result == -EFAULT ? 0 : result;
}

static long install_harmless(struct call *call, struct request request)
{
	if (can_kill_a_thread(request.program))
		deaths_expect();
	long result = call_pinned(call, PIN_SECCOMP);

	/* The pool now has the caller's filters and no_new_privs. */
	if (result == 0 && request.to_all_threads && !scheduler.stopped)
		unpin_self(PIN_SECCOMP);
	return result;
}

static long install_confining(struct call *call, struct request request)
{
	struct task *self = this_task();
	unsigned limits = this_worker()->forbidden |
			  (permits(request.program, 1U << EQUIPS) ? 0 : FORBIDDEN_EQUIPPING) |
			  (permits(request.program, 1U << MAPS) ? 0 : FORBIDDEN_MAPPING) |
			  (request.program ? 0 : FORBIDDEN_EVERYTHING);
	long result;

	/* What follows cannot be undone. */
	if (request.program && (result = rehearse(*call)) < 0)
		return result;
	if (!pin_self(PIN_SECCOMP) || !pin_self(PIN_SIGNALS))
		return -EAGAIN;
	signal_set_mask(self, self->mask);
	/* A worker without Syscall User Dispatch depends on every site being rewritten. */
	if (limits & FORBIDDEN_EQUIPPING && !this_worker()->confined)
		rewrite_all_of_libc();
	if (request.to_all_threads && (result = pin_everyone()) < 0)
		return result;
	if (can_kill_a_thread(request.program))
		deaths_expect();
	if (request.to_all_threads)
		for_each_worker (worker)
			confine(worker, limits);
	if ((result = plain_call(call)) >= 0)
		confine(this_worker(), limits);
	return result;
}

static long install(struct call *call, struct context *context)
{
	struct request request = request_in(call);
	/* TSYNC also spreads the filters that the caller has already. */
	bool harmless = permits(request.program, UINT32_MAX) &&
			!(request.to_all_threads && this_worker()->confined);

	(void)context;
	if (guards_cycle_counter(request.program)) {
		if (request.to_all_threads || !home_of_self())
			cycle_counter_guarded = true;
		else
			this_thread()->home->forbidden |= FORBIDDEN_SET_TSC;
	}
	/* The home of a thread that has ended may have a filter that would make TSYNC fail. */
	if (request.to_all_threads)
		for_each_worker (worker)
			for (unsigned steps = 0; worker->dismissed && worker->tid;)
				back_off(&steps);
	return harmless ? install_harmless(call, request) : install_confining(call, request);
}

long serve_seccomp(struct call *call)
{
	return request_in(call).installs ? with_context(install) : plain_call(call);
}
