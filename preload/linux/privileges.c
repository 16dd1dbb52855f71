/*
 * Credentials and namespaces.
 *
 * glibc makes set*id process-wide by signalling each thread to repeat the call. The first such call
 * is made on every kernel thread, ours included, and the rest are answered with its result. Any
 * other change of privileges is the thread's own, and pins it.
 */
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>

#include "preload/interpose.h"
#include "preload/linux/calls.h"
#include "preload/linux/descriptor.h"
#include "preload/linux/real_call.h"
#include "preload/objects.h"
#include "preload/report/report.h"
#include "x86/user_memory.h"

enum { GROUPS_COMPARED = 32, SYSCALL_FUNCTION_SIZE = 64 };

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

void privileges_init(void)
{
	memset(&broadcast, 0, sizeof broadcast);
	pool_uid = sys(SYS_getuid);
}

uid_t current_uid(void)
{
	struct worker *worker = this_worker();

	return worker->changed && !worker->confined ? (uid_t)sys(SYS_getuid)
						    : load_relaxed(pool_uid);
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
	if (call->nr == SYS_prctl && call->arg[0] == PR_CAPBSET_DROP)
		held->answers[3] = sys(SYS_prctl, PR_CAPBSET_READ, call->arg[1]);
	/* These only answer when given an id of -1. A filter may allow them to no other caller. */
	if (call->nr == SYS_setfsuid || call->nr == SYS_setfsgid)
		held->answers[4] = sys(call->nr, -1);
}

static long change_privileges(struct call *call)
{
	struct __user_cap_header_struct header;
	struct credentials before, after;
	bool compares = !(this_thread()->pins & (PIN_BIT(PIN_PRIVILEGES) | PIN_BIT(PIN_SECCOMP)));

	if (call->nr == SYS_capset && user_copy(&header, (void *)call->arg[0], sizeof header) &&
	    header.pid == this_thread()->tid) {
		header.pid = 0;
		call->arg[0] = (long)&header;
	}
	if (!pin_self(PIN_PRIVILEGES))
		return -EAGAIN;
	if (!compares)
		return plain_call(call);
	read_credentials(&before, call);
	long result = plain_call(call);

	read_credentials(&after, call);
	bool unsure = call->nr == SYS_setgroups && result == 0 && after.answers[0] < 0;

	if (!unsure && memcmp(&before, &after, sizeof before) == 0)
		unpin_self(PIN_PRIVILEGES);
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

static long set_id(struct call *call)
{
	struct task *self = this_task();

	if (!is_broadcast(self->regs))
		return change_privileges(call);
	if (call->nr == SYS_setuid || call->nr == SYS_setreuid || call->nr == SYS_setresuid)
		report_user_changes(call->arg[call->nr != SYS_setuid]);
	lock_take(&broadcast.lock, RANK_CREDENTIALS);
	if (!broadcast.applied) {
		workers_run_errand(call);
		if (!this_worker()->confined && !(self->thread.pins & PIN_BIT(PIN_PRIVILEGES)))
			pool_uid = sys(SYS_getuid);
	}
	/* The thread that began it makes its own call last. */
	broadcast.applied = self->in_setxid_handler;
	self->in_setxid_handler = false;
	lock_release(&broadcast.lock, RANK_CREDENTIALS);
	return this_worker()->errand_result;
}

long serve_set_id(struct call *call)
{
	return on_large_stack(set_id, call);
}

static long change_root(struct call *call)
{
	report_root_changes();
	return real_call(call, MAY_BLOCK);
}

long serve_change_root(struct call *call)
{
	return on_large_stack(change_root, call);
}

/* unshare and setns. */
long serve_unshare(struct call *call)
{
	if (call->nr == SYS_unshare && call->arg[0] == 0)
		return 0;
	long result = call_pinned(call, PIN_KERNEL_STATE);

	if (result == 0 && call->nr == SYS_unshare && call->arg[0] & CLONE_FILES)
		descriptors_leave_table();
	return result;
}
