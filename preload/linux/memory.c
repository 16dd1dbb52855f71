/*
 * Memory calls: glibc's for thread stacks are served from the pool; the rest are watched, for what
 * they share and for what they do to a pooled stack.
 */
#include "preload/linux/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include "core/stack_pool.h"
#include "core/text.h"
#include "preload/interpose.h"
#include "preload/linux/calls.h"
#include "preload/linux/own_descriptors.h"
#include "preload/linux/real_call.h"
#include "preload/linux/shared_memory.h"

enum { READ_WRITE = PROT_READ | PROT_WRITE };
enum { STACK_FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK };

/* How far below the top of a stack glibc puts the control block, which it expects to be zero. */
static _Atomic size_t tcb_depth;

/* Idle stacks count against an address space limit, and would be locked along with the rest. */
void memory_init(bool locks_memory)
{
	struct rlimit space = {0}, data = {0};
	char overcommit[8];

	sys(SYS_prlimit64, 0, RLIMIT_AS, NULL, &space);
	sys(SYS_prlimit64, 0, RLIMIT_DATA, NULL, &data);
	text_read_file("/proc/sys/vm/overcommit_memory", overcommit, sizeof overcommit);
	stack_pool_init(space.rlim_cur == RLIM_INFINITY && data.rlim_cur == RLIM_INFINITY &&
			overcommit[0] != '2' && !locks_memory);
}

void memory_stack_in_use(struct task *creator, uintptr_t tcb)
{
	char *stack = creator->new_stack;
	size_t depth = (uintptr_t)stack + creator->new_stack_size - tcb;

	if (!stack)
		return;
	if (!creator->new_stack_guarded)
		stack_set_guard(stack, creator->new_stack_size, 0, false);
	if (depth < creator->new_stack_size && depth > load_relaxed(tcb_depth))
		tcb_depth = depth;
	creator->new_stack = NULL;
}

long serve_mmap(struct call *call)
{
	struct task *self = this_task();
	size_t size = call->arg[1];
	int flags = (int)call->arg[3];

	if (flags == STACK_FLAGS && !call->arg[0] && !(call->arg[2] & ~READ_WRITE) &&
	    creating_thread && !this_worker()->confined) {
		self->new_stack = stack_take(size, load_relaxed(tcb_depth) ?: 2 * PAGE);
		self->new_stack_size = size;
		self->new_stack_guarded = false;
		if (self->new_stack)
			return (long)self->new_stack;
	}
	if (flags & MAP_FIXED)
		stack_disown((char *)call->arg[0]);
	long result = flags & MAP_ANONYMOUS && !(flags & (MAP_POPULATE | MAP_LOCKED))
			      ? plain_call(call)
			      : real_call(call, MAY_BLOCK);

	if (!sys_failed(result))
		shared_memory_mark(result, size, flags & MAP_SHARED);
	return result;
}

static long guard_new_stack(struct task *self, size_t guard, bool by_marker)
{
	self->new_stack_guarded = true;
	return stack_set_guard(self->new_stack, self->new_stack_size, guard, by_marker);
}

long serve_mprotect(struct call *call)
{
	struct task *self = this_task();
	char *start = (char *)call->arg[0], *stack = self->new_stack;

	/* glibc opens up all of a new stack but its guard. */
	if (stack && start >= stack && start + call->arg[1] == stack + self->new_stack_size) {
		long result = guard_new_stack(self, start - stack, false);

		if (result < 0 || call->arg[2] == READ_WRITE)
			return result;
	}
	stack_disown(start);
	return plain_call(call);
}

long serve_madvise(struct call *call)
{
	struct task *self = this_task();
	char *start = (char *)call->arg[0];
	int advice = (int)call->arg[2];

	if (advice == GUARD_INSTALL && start == self->new_stack && start)
		return guard_new_stack(self, call->arg[1], true);
	if (advice == GUARD_INSTALL || advice == GUARD_REMOVE)
		stack_disown(start);
	/* glibc gives back what an ending thread's stack has spare: memory_thread_ended(). */
	if (advice == MADV_DONTNEED && load_relaxed(self->mask) & SIGNAL_BIT(SIGCANCEL) &&
	    (uintptr_t)self->regs->rsp - (uintptr_t)(start + call->arg[1]) < 8 * PAGE) {
		self->unused_stack = start;
		self->unused_stack_size = call->arg[1];
		return 0;
	}
	return real_call(call, MAY_BLOCK);
}

void memory_thread_ended(struct task *task)
{
	/* One that has hardly run has touched too little to be worth the next owner's faults. */
	if (task->unused_stack && load_relaxed(task->thread.cpu_ticks) >= tuning.checked_slice)
		sys(SYS_madvise, task->unused_stack, task->unused_stack_size, MADV_DONTNEED);
	task->unused_stack = NULL;
}

long serve_munmap(struct call *call)
{
	struct task *self = this_task();
	char *start = (char *)call->arg[0];

	if (start == self->new_stack)
		self->new_stack = NULL;
	if (stack_give(start, call->arg[1]))
		return 0;
	stack_disown(start);
	shared_memory_mark((uintptr_t)start, call->arg[1], false);
	return plain_call(call);
}

long serve_mremap(struct call *call)
{
	bool shared = memory_may_be_shared((void *)call->arg[0]);

	stack_disown((char *)call->arg[0]);
	long result = plain_call(call);

	/* The old range stays marked, as by now it may be another thread's new shared mapping. */
	if (!sys_failed(result))
		shared_memory_mark(result, call->arg[2], shared);
	return result;
}

long serve_shmat(struct call *call)
{
	struct shmid_ds segment = {0};
	long result = plain_call(call);

	if (!sys_failed(result) && sys(SYS_shmctl, call->arg[0], IPC_STAT, &segment) == 0)
		shared_memory_mark(result, segment.shm_segsz, true);
	return result;
}

long serve_mlockall(struct call *call)
{
	stack_pool_disable();
	return real_call(call, MAY_BLOCK);
}

/* setrlimit and prlimit64. */
long serve_rlimit(struct call *call)
{
	bool by_pid = call->nr == SYS_prlimit64;
	int resource = (int)call->arg[by_pid];

	if (by_pid && tid_is_virtual((int)call->arg[0]))
		call->arg[0] = 0;
	bool changes_ours = !by_pid || (call->arg[2] &&
					(!(int)call->arg[0] || (int)call->arg[0] == process_id));

	if (changes_ours && (resource == RLIMIT_AS || resource == RLIMIT_DATA))
		stack_pool_disable();
	if (resource == RLIMIT_NOFILE)
		return own_descriptors_limit_call(call, changes_ours);
	long result = plain_call(call);

	if (changes_ours && resource == RLIMIT_SIGPENDING)
		signal_limit_changed();
	return result;
}
