/*
 * fork, vfork and exec.
 *
 * They are made on the caller's home, which the kernel then knows as the child's parent. The child
 * is native: it takes back the program's signal state, and resumes at the site by rt_sigreturn.
 */
#include <linux/sched.h>
#include <sys/prctl.h>

#include "preload/linux/calls.h"
#include "preload/linux/clone.h"
#include "preload/linux/descriptor.h"
#include "preload/linux/real_call.h"
#include "preload/report/report.h"
#include "preload/rewrite.h"
#include "preload/runtime.h"

enum { PARENT_FRAMES = 512 };

struct birth {
	struct context *context;
	uint64_t flags;
	uintptr_t gs;
	char name[THREAD_NAME_SIZE]; /* empty to keep the home's */
};

static struct worker *forking; /* under tasks_lock */

void fork_was_killed(struct worker *worker)
{
	if (forking != worker)
		return;
	forking = NULL;
	store_release(tasks_lock.held, 0);
	store_release(rewrite_lock.held, 0);
}

static void be_born(void *argument)
{
	struct birth *birth = argument;

	if (!(birth->flags & CLONE_SIGHAND))
		signals_hand_back(birth->flags & CLONE_CLEAR_SIGHAND);
	if (birth->name[0])
		sys(SYS_prctl, PR_SET_NAME, birth->name);
	if (!(birth->flags & CLONE_VM)) {
		forking = NULL;
		runtime_forget(!(birth->flags & CLONE_FILES));
	}
	gs_write(birth->gs);
	context_sigreturn(birth->context);
}

/* Lays out what the child needs below `top`. Its stack follows below that. */
static struct birth *prepare_birth(struct task *self, const struct clone_request *request,
				   const struct context *parent, void *top)
{
	struct context *context = context_copy(parent, top);
	struct birth *birth = (struct birth *)context - 2; /* rt_sigreturn looks one word below */
	bool shares_alternate_stack = (request->flags & (CLONE_VM | CLONE_VFORK)) == CLONE_VM;

	context->regs.rax = 0;
	context->regs.rsp = request->stack ? (long)request->stack : context->regs.rsp;
	context->mask = self->mask;
	context->stack = self->alternate_stack;
	if (shares_alternate_stack || !context->stack.ss_size)
		context->stack = (stack_t){.ss_flags = SS_DISABLE};
	*birth = (struct birth){context, request->flags, self->has_gs ? self->gs : 0, ""};
	if (!task_is_main(self) && !this_worker()->confined && !(request->flags & CLONE_VFORK))
		memcpy(birth->name, self->thread.name, sizeof birth->name);
	return birth;
}

static NOINLINE long give_birth(struct call *call, const struct clone_request *request,
				const struct context *context)
{
	bool copies_memory = !(request->flags & CLONE_VM);
	/* Our frames are safe only while we wait for the child, or if it has its own copy. */
	char *top = copies_memory || request->flags & CLONE_VFORK || !request->stack
			    ? (char *)__builtin_frame_address(0) - PARENT_FRAMES
			    : (char *)request->stack - RED_ZONE;
	struct birth *birth = prepare_birth(this_task(), request, context, top);
	uint64_t mask;

	/* Before signals are blocked: a holder may be waiting for a set*id, and that for us. */
	if (copies_memory) {
		lock_take(&rewrite_lock, RANK_REWRITE);
		tasks_lock_take();
		forking = this_worker();
	}
	mask = swap_kernel_mask(UINT64_MAX);
	long result = clone_call(call, be_born, birth, birth);

	if (copies_memory) {
		forking = NULL;
		tasks_lock_release();
		lock_release(&rewrite_lock, RANK_REWRITE);
	}
	swap_kernel_mask(mask);
	return result;
}

long clone_process(struct call *call, struct context *context)
{
	struct clone_request request;

	if (!clone_parse(call, &request))
		return -EINVAL;
	if (!pin_self(PIN_CALL))
		return -EAGAIN;
	descriptors_may_be_shared();
	long result = give_birth(call, &request, context);

	descriptors_may_be_shared();
	unpin_self_lazily(PIN_CALL);
	return result;
}

/* Hands the thread's signal state to the kernel, for the new program to inherit. */
static long exec_here(void *call)
{
	struct task *self = this_task();
	struct worker *worker = this_worker();
	uint64_t mask = self->mask, before = worker->kernel_mask;
	/* If the exec fails, pending signals stay with the home, and so must the thread. */
	uint64_t inheritable = at_home() ? mask & ~RUNTIME_SIGNALS : 0;

	if (self->pending & inheritable)
		thread_pin(&self->thread, PIN_SIGNALS);
	report_finish();
	atomic_fetch_or(&worker->call_state, CALL_NO_KICKS);
	for (unsigned steps = 0; worker->call_state & CALL_KICKED;)
		back_off(&steps);
	tasks_lock_take();
	signals_prepare_exec(true);
	swap_kernel_mask(mask);
	uint64_t lent = signals_hand_to_exec(self, inheritable);

	tasks_lock_release();

	long result = blocking_call(call, MAY_BLOCK);

	signals_drop_copies(lent);
	worker_set_mask(before);
	tasks_lock_take();
	signals_prepare_exec(false);
	tasks_lock_release();
	atomic_fetch_and(&worker->call_state, ~CALL_NO_KICKS);
	signal_collect_from_worker(0);
	attend(self, ATTENTION_SIGNAL);
	return result;
}

long serve_exec(struct call *call)
{
	/* Without a home, a pool worker will do: nothing of it outlives a successful exec. */
	pin_self(PIN_CALL);
	long result = on_worker_stack(exec_here, call);

	unpin_self(PIN_CALL);
	return result;
}
