/*
 * Credentials and namespaces.
 *
 * glibc makes set*id process-wide by signalling each thread to repeat the call. The first such call
 * is made on every kernel thread, ours included, and the rest are answered with its result. Any
 * other change of privileges is the thread's own, and pins it.
 *
 * No kernel thread may keep what the whole program has given up. So a change made by the only
 * thread is made on all of them too; and once every thread has made its own, the pool ends.
 */
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>

#include "preload/interpose.h"
#include "preload/linux/calls.h"
#include "preload/linux/clone.h"
#include "preload/linux/descriptor.h"
#include "preload/linux/real_call.h"
#include "preload/objects.h"
#include "preload/report/report.h"
#include "x86/user_memory.h"

enum { GROUPS_COMPARED = 32, SYSCALL_FUNCTION_SIZE = 64, LONGEST_WAIT_IN_STEPS = 20000 };

struct credentials {
	uint32_t ids[6], groups[GROUPS_COMPARED];
	struct __user_cap_data_struct capabilities[2];
	long answers[6];
};

static struct {
	struct lock lock;
	bool applied; /* the broadcast under way */
} broadcast;

static _Atomic uid_t pool_uid;
static _Atomic bool pool_is_ending;

void privileges_init(void)
{
	memset(&broadcast, 0, sizeof broadcast);
	pool_uid = sys(SYS_getuid);
	pool_is_ending = false;
}

uid_t current_uid(void)
{
	struct worker *worker = this_worker();

	return worker->changed && !worker->confined ? (uid_t)sys(SYS_getuid)
						    : load_relaxed(pool_uid);
}

static bool is_prctl(const struct call *call, int option)
{
	return call->nr == SYS_prctl && (int)call->arg[0] == option;
}

static void read_credentials(struct credentials *held, const struct call *call)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};

	memset(held, 0, sizeof *held);
	sys(SYS_getresuid, held->ids, held->ids + 1, held->ids + 2);
	sys(SYS_getresgid, held->ids + 3, held->ids + 4, held->ids + 5);
	sys(SYS_capget, &header, held->capabilities);
	held->answers[0] = sys(SYS_getgroups, GROUPS_COMPARED, held->groups);
	held->answers[1] = sys(SYS_prctl, PR_GET_SECUREBITS);
	held->answers[2] = sys(SYS_prctl, PR_GET_NO_NEW_PRIVS);
	if (is_prctl(call, PR_CAPBSET_DROP))
		held->answers[3] = sys(SYS_prctl, PR_CAPBSET_READ, call->arg[1]);
	/* These only answer when given an id of -1. A filter may allow them to no other caller. */
	if (call->nr == SYS_setfsuid || call->nr == SYS_setfsgid)
		held->answers[4] = sys(call->nr, -1);
}

/* Returns whether the call may have changed anything. */
static bool make_and_compare(struct call *call, long *result)
{
	struct credentials before, after;

	read_credentials(&before, call);
	*result = plain_call(call);
	read_credentials(&after, call);
	/* Ambient capabilities, which we do not read, are among the inheritable ones. */
	bool unsure = (call->nr == SYS_setgroups && after.answers[0] < 0) ||
		      (is_prctl(call, PR_CAP_AMBIENT) &&
		       (after.capabilities[0].inheritable || after.capabilities[1].inheritable));

	return (unsure && *result == 0) || memcmp(&before, &after, sizeof before) != 0;
}

/* Returns whether the pool is gone. The threads, and those to come, were all pinned anyway. */
static bool end_pool_if_all_have(enum pin_cause cause)
{
	for_each_thread (thread)
		if (!(thread->pins & PIN_BIT(cause)))
			return false;
	return !atomic_exchange(&pool_is_ending, true) && pin_everyone() == 0;
}

static void announce_user(const struct call *call)
{
	if (call->nr == SYS_setuid || call->nr == SYS_setreuid || call->nr == SYS_setresuid)
		report_user_changes(call->arg[call->nr != SYS_setuid]);
}

static void make_everywhere(const struct call *call)
{
	workers_run_errand(call);
	if (!this_worker()->confined && !(this_thread()->pins & PIN_BIT(PIN_PRIVILEGES)))
		pool_uid = sys(SYS_getuid);
}

static long change_privileges(struct call *call)
{
	const unsigned apart = PIN_BIT(PIN_PRIVILEGES) | PIN_BIT(PIN_SECCOMP);
	struct task *self = this_task();
	struct __user_cap_header_struct header;
	unsigned pins = self->thread.pins;
	/* File servers switch these back and forth for each request. */
	bool lasting = call->nr != SYS_setfsuid && call->nr != SYS_setfsgid;
	/* TSYNC passes no_new_privs on with the filter, and so lifts this pin. */
	enum pin_cause cause = is_prctl(call, PR_SET_NO_NEW_PRIVS) ? PIN_SECCOMP : PIN_PRIVILEGES;
	long result;

	if (call->nr == SYS_capset && user_copy(&header, (void *)call->arg[0], sizeof header) &&
	    header.pid == self->thread.tid) {
		header.pid = 0;
		call->arg[0] = (long)&header;
	}
	if (lasting && !(pins & (apart | PIN_BIT(PIN_KERNEL_STATE))) && task_is_alone(self)) {
		announce_user(call);
		make_everywhere(call);
		return this_worker()->errand_result;
	}
	if (!pin_self(cause))
		return -EAGAIN;
	if (pins & apart)
		result = plain_call(call);
	else if (!make_and_compare(call, &result))
		unpin_self(cause);
	if (lasting && result == 0 && cause == PIN_PRIVILEGES && !this_worker()->confined)
		end_pool_if_all_have(cause);
	return result;
}

long serve_privileges(struct call *call)
{
	return on_large_stack(change_privileges, call);
}

long serve_capget(struct call *call)
{
	struct __user_cap_header_struct header;

	if (!user_copy(&header, (void *)call->arg[0], sizeof header) || !tid_is_ours(header.pid))
		return plain_call(call);
	uint32_t version = header.version;

	if ((header.pid = (int)task_stand_in(header.pid)) < 0)
		return header.pid;
	long result = sys(SYS_capget, &header, call->arg[1]);

	if (header.version != version)
		user_store32((void *)call->arg[0], header.version);
	return result;
}

/* Every set*id that libc makes is part of a broadcast, unless it comes through syscall(). */
static bool is_broadcast(const struct regs *regs)
{
	struct object object;

	return object_with_code_at((void *)regs->rip, &object) && object.is_libc &&
	       (uintptr_t)regs->rip - (uintptr_t)next_functions[NEXT_syscall] >
		       SYSCALL_FUNCTION_SIZE;
}

/* Returns false if the call is the thread's own. Its result is the worker's `errand_result`. */
static long join_broadcast(void *call)
{
	struct task *self = this_task();

	if (!is_broadcast(self->regs))
		return false;
	announce_user(call);
	lock_take(&broadcast.lock, RANK_CREDENTIALS);
	if (!broadcast.applied)
		make_everywhere(call);
	/* The thread that began it makes its own call last. */
	broadcast.applied = self->in_setxid_handler;
	self->in_setxid_handler = false;
	lock_release(&broadcast.lock, RANK_CREDENTIALS);
	return true;
}

long serve_set_id(struct call *call)
{
	/* This must need no memory: glibc aborts if one thread fails where another succeeds. */
	return on_worker_stack(join_broadcast, call) ? this_worker()->errand_result
						     : serve_privileges(call);
}

static long change_root(void *call)
{
	report_root_changes();
	return real_call(call, MAY_BLOCK);
}

long serve_change_root(struct call *call)
{
	return on_worker_stack(change_root, call);
}

static long restrict_self(struct call *call)
{
	long result = call_pinned(call, PIN_PRIVILEGES);

	if (result == 0 && !this_worker()->confined)
		end_pool_if_all_have(PIN_PRIVILEGES);
	return result;
}

long serve_landlock(struct call *call)
{
	return on_large_stack(restrict_self, call);
}

/* Whether Linux allows the call only to a kernel thread that has no others to share with. */
static bool needs_solitude(const struct call *call)
{
	enum { NAMESPACE_TYPE = 0xb703 /* NS_GET_NSTYPE */, NEW_TIME = 0x80 };

	if (call->nr == SYS_unshare)
		return call->arg[0] & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM);
	long type = (int)call->arg[1] ?: sys(SYS_ioctl, call->arg[0], NAMESPACE_TYPE);

	return type > 0 && type & (CLONE_NEWUSER | CLONE_NEWNS | NEW_TIME);
}

static long try_again_alone(struct call *call)
{
	if (!needs_solitude(call) || !pin_self(PIN_KERNEL_STATE) ||
	    !end_pool_if_all_have(PIN_KERNEL_STATE))
		return -EINVAL;
	/* A kernel thread still counts for a moment after it has ended. */
	for (unsigned steps = 0, left = LONGEST_WAIT_IN_STEPS;
	     left && sys(SYS_unshare, CLONE_THREAD) == -EINVAL; left--)
		back_off(&steps);
	return real_call(call, MAY_BLOCK);
}

/* unshare and setns. */
long serve_unshare(struct call *call)
{
	struct task *self = this_task();

	if (call->nr == SYS_unshare && call->arg[0] == 0)
		return 0;
	long result = call_pinned(call, PIN_KERNEL_STATE);

	if ((result == -EINVAL || result == -EUSERS) && task_is_main(self) && task_is_alone(self) &&
	    !this_worker()->confined)
		result = on_large_stack(try_again_alone, call);
	if (result == 0 && call->nr == SYS_unshare && call->arg[0] & CLONE_FILES)
		descriptors_leave_table();
	return result;
}
