/* Who a thread is: its id, its name, its segment bases, and calls that take a thread id. */
#include <asm/prctl.h>
#include <linux/futex.h>
#include <linux/mempolicy.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>

#include "preload/interpose.h"
#include "preload/linux/calls.h"
#include "preload/linux/real_call.h"
#include "preload/linux/seccomp.h"
#include "x86/user_memory.h"

enum { HIGHEST_USER_ADDRESS_BIT = 47, PIDFD_OF_THREAD = 0200 };

long serve_getpid(struct call *call)
{
	return at_home() ? plain_call(call)
			 : process_id; /* a thread's own filter must see the call */
}

long serve_gettid(struct call *call)
{
	struct thread *self = this_thread();
	long verdict = 0;

	if (unlikely(load_relaxed(self->pins) & PIN_BIT(PIN_SECCOMP)))
		verdict = plain_call(call);
	return verdict < 0 ? verdict : load_relaxed(self->tid);
}

long serve_set_tid_address(struct call *call)
{
	this_task()->clear_tid = (int32_t *)call->arg[0];
	return this_thread()->tid;
}

static long leave_with_context(struct call *call, struct context *context)
{
	(void)call;
	(void)context;
	return 0;
}

long serve_arch_prctl(struct call *call)
{
	struct task *self = this_task();
	uintptr_t base = call->arg[1];

	if ((int)call->arg[0] == ARCH_GET_GS)
		return user_store64((void *)base, self->has_gs ? self->gs : 0) ? 0 : -EFAULT;
	if ((int)call->arg[0] == ARCH_SET_CPUID)
		return serve_pinning(call);
	if ((int)call->arg[0] != ARCH_SET_GS)
		return plain_call(call);
	if (base >> HIGHEST_USER_ADDRESS_BIT)
		return -EPERM;
	task_set_gs(self, base, base != 0);
	return with_context(leave_with_context);
}

static long call_at_home(struct call *call)
{
	if (!pin_self(PIN_CALL))
		return -EAGAIN;
	long result = plain_call(call);

	unpin_self(PIN_CALL);
	return result;
}

static long set_name(struct call *call)
{
	struct task *self = this_task();
	char name[THREAD_NAME_SIZE] = "";

	if (user_copy_string(name, (char *)call->arg[1], sizeof name) < 0)
		return -EFAULT;
	memcpy(self->thread.name, name, sizeof name);
	/* The main thread's name is the process's, which others see. */
	return task_is_main(self) || at_home() ? call_at_home(call) : 0;
}

/* Options that only read, or that concern the whole process. */
static bool leaves_thread_alone(int option)
{
	static const int options[] = {
		PR_GET_DUMPABLE,
		PR_SET_DUMPABLE,
		PR_GET_KEEPCAPS,
		PR_GET_TIMING,
		PR_GET_SECCOMP,
		PR_CAPBSET_READ,
		PR_GET_TSC,
		PR_GET_SECUREBITS,
		PR_GET_TIMERSLACK,
		PR_MCE_KILL_GET,
		PR_SET_MM,
		PR_SET_PTRACER,
		PR_SET_CHILD_SUBREAPER,
		PR_GET_CHILD_SUBREAPER,
		PR_GET_NO_NEW_PRIVS,
		PR_SET_THP_DISABLE,
		PR_GET_THP_DISABLE,
		PR_GET_SPECULATION_CTRL,
		PR_GET_IO_FLUSHER,
		65,	    /* PR_SET_MDWE */
		66,	    /* PR_GET_MDWE */
		67,	    /* PR_SET_MEMORY_MERGE */
		68,	    /* PR_GET_MEMORY_MERGE */
		78,	    /* PR_FUTEX_HASH */
		0x41555856, /* PR_GET_AUXV */
		0x53564d41, /* PR_SET_VMA */
	};

	for (size_t i = 0; i < LENGTH(options); i++)
		if (options[i] == option)
			return true;
	return false;
}

long serve_prctl(struct call *call)
{
	struct task *self = this_task();
	int option = (int)call->arg[0];

	switch (option) {
	case PR_SET_NAME:
		return set_name(call);
	case PR_GET_NAME:
		return user_copy((void *)call->arg[1], self->thread.name, THREAD_NAME_SIZE)
			       ? 0
			       : -EFAULT;
	case PR_GET_TID_ADDRESS:
		return user_store64((void *)call->arg[1], (uintptr_t)self->clear_tid) ? 0 : -EFAULT;
	case PR_SET_PDEATHSIG:
	case PR_GET_PDEATHSIG:
		return call_at_home(call);
	case PR_SET_SECCOMP:
		return serve_seccomp(call);
	case SET_SYSCALL_USER_DISPATCH: /* taken: answer as a kernel without it */
		return -EINVAL;
	case PR_SET_KEEPCAPS:
	case PR_CAPBSET_DROP:
	case PR_SET_SECUREBITS:
	case PR_SET_NO_NEW_PRIVS:
		return serve_privileges(call);
	case PR_CAP_AMBIENT:
		return call->arg[1] == PR_CAP_AMBIENT_IS_SET ? plain_call(call)
							     : serve_privileges(call);
	case PR_SET_TIMERSLACK:
		if (!this_worker()->confined && call->arg[1] == sys(SYS_prctl, PR_GET_TIMERSLACK))
			return 0;
		return serve_pinning(call);
	default:
		return leaves_thread_alone(option) ? plain_call(call) : serve_pinning(call);
	}
}

long serve_personality(struct call *call)
{
	uint32_t wanted = call->arg[0];
	bool changes = wanted != UINT32_MAX && wanted != sys(SYS_personality, UINT32_MAX);

	return changes ? serve_pinning(call) : plain_call(call);
}

long serve_set_mempolicy(struct call *call)
{
	int mode = -1;

	if ((int)call->arg[0] == MPOL_DEFAULT && !this_worker()->confined)
		sys(SYS_get_mempolicy, &mode);
	return mode == MPOL_DEFAULT ? plain_call(call) : serve_pinning(call);
}

/* Calls whose first argument names a process, by the id of any of its threads. */
long serve_by_thread_id(struct call *call)
{
	int tid = (int)call->arg[0];

	if (tid_is_virtual(tid)) {
		bool lasting = call->nr == SYS_pidfd_open && call->arg[1] & PIDFD_OF_THREAD;
		long real = lasting ? task_pin(tid, PIN_SIGNALS) : task_stand_in(tid);

		if (real < 0)
			return real;
		call->arg[0] = real;
	}
	return real_call(call, MAY_BLOCK);
}

long serve_perf_event_open(struct call *call)
{
	int tid = (int)call->arg[1];

	if ((tid && !tid_is_ours(tid)) || call->arg[4] & PERF_FLAG_PID_CGROUP)
		return real_call(call, MAY_BLOCK);
	if ((call->arg[1] = task_home(tid)) < 0)
		return call->arg[1];
	long fd = real_call(call, MAY_BLOCK);

	/* Counters that children inherit are state of the kernel thread. */
	if (fd >= 0)
		task_pin(tid, PIN_KERNEL_STATE);
	return fd;
}

static long lend_real_tid(struct real_tid *identity, bool pin)
{
	struct task *self = this_task();
	struct worker *home = home_of_self();

	if (!home)
		return -EAGAIN;
	if (pin && pin_self(PIN_SHARED_LOCK))
		sys(SYS_set_robust_list, self->robust_list, sizeof(struct robust_list_head));
	struct real_tid answer = {task_is_main(self) ? NULL : self->tid_word, self->thread.tid,
				  home->tid};

	return user_copy(identity, &answer, sizeof answer) ? 0 : -EFAULT;
}

long serve_request(struct call *call)
{
	if (call->nr == REQUEST_REAL_TID)
		return lend_real_tid((struct real_tid *)call->arg[0], (bool)(int)call->arg[1]);
	if (call->nr == REQUEST_PIN)
		return pin_self(PIN_REQUESTED) ? 0 : -EAGAIN;
	unpin_self(PIN_REQUESTED);
	return 0;
}
