/* Calls that create, duplicate, configure or close descriptors: made for real, and noted. */
#include <asm/ioctls.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "preload/linux/calls.h"
#include "preload/linux/descriptor.h"
#include "preload/linux/own_descriptors.h"
#include "preload/linux/real_call.h"
#include "x86/user_memory.h"

enum { RANGE_UNSHARE = 2, RANGE_CLOEXEC = 4, SOCKET_TYPE_MASK = 0xf, UPPER_LAYER_PROTOCOL = 31 };

/* Whether any socket lingers, which makes closing one wait. */
static _Atomic bool sockets_linger;

static void learn(struct descriptor *descriptor, unsigned facts)
{
	if (descriptor)
		store_relaxed(descriptor->facts, facts);
}

static unsigned blocking_fact(long flags)
{
	return flags & O_NONBLOCK ? KNOWN_NOT_TO_BLOCK : KNOWN_TO_BLOCK;
}

static void unlearn(int fd, unsigned facts)
{
	struct descriptor *descriptor = descriptor_peek(fd);

	if (descriptor)
		descriptor->facts &= ~facts;
}

static void note_socket(int fd, const struct call *call, uint32_t epoch)
{
	int domain = (int)call->arg[0], type = (int)call->arg[1] & SOCKET_TYPE_MASK;
	bool tcp = (domain == AF_INET || domain == AF_INET6) && type == SOCK_STREAM &&
		   ((int)call->arg[2] == 0 || (int)call->arg[2] == IPPROTO_TCP);

	learn(descriptor_opened(fd, type == SOCK_STREAM ? FILE_STREAM : FILE_DATAGRAM, epoch),
	      blocking_fact(call->arg[1]) | NO_TIMEOUTS | (tcp ? IS_TCP : 0) |
		      (type == SOCK_SEQPACKET ? IS_SEQPACKET : 0));
}

long serve_socket(struct call *call)
{
	uint32_t epoch = descriptors.epoch;
	long fd = plain_call(call);

	if (fd >= 0)
		note_socket((int)fd, call, epoch);
	return fd;
}

/* pipe, pipe2 and socketpair. */
long serve_pair(struct call *call)
{
	uint32_t epoch = descriptors.epoch, fd;
	int *fds = (int *)call->arg[call->nr == SYS_socketpair ? 3 : 0];
	struct descriptor *ends[2] = {NULL, NULL};
	long result = plain_call(call);

	for (int i = 0; result == 0 && i < 2 && user_load32(&fds[i], &fd); i++) {
		if (call->nr == SYS_socketpair)
			note_socket((int)fd, call, epoch);
		else
			learn(descriptor_opened((int)fd, FILE_NOWAIT, epoch),
			      IS_FIFO | HAS_HAD_WRITER);
		ends[i] = descriptor_peek((int)fd);
	}
	for (int i = 0; ends[0] && ends[1] && i < 2; i++)
		store_relaxed(ends[i]->other_end, ends[!i]);
	return result;
}

/* eventfd, timerfd_create and epoll_create. */
long serve_new_descriptor(struct call *call)
{
	uint32_t epoch = descriptors.epoch;
	long fd = plain_call(call);

	if (fd >= 0)
		descriptor_opened((int)fd, FILE_NOWAIT, epoch);
	return fd;
}

long serve_close(struct call *call)
{
	int fd = (int)call->arg[0];
	enum file_kind kind = descriptor_known_kind(fd);
	struct descriptor *descriptor = descriptor_peek(fd);
	bool quick =
		kind == FILE_NOWAIT || (is_socket(kind) && descriptor_is_exclusive(descriptor) &&
					!load_relaxed(sockets_linger));

	descriptor_closing(fd);
	long result = quick ? plain_call(call) : blocking_call(call, MAY_BLOCK);

	return result == -ERESTARTNOHAND ? -EINTR : result; /* it is closed all the same */
}

static unsigned next_own_descriptor(unsigned from)
{
	unsigned next = UINT32_MAX;

	for (int i = 0; i < POLLER_DESCRIPTORS; i++)
		if ((unsigned)poller_fds[i] >= from && (unsigned)poller_fds[i] < next)
			next = poller_fds[i];
	return next;
}

long serve_close_range(struct call *call)
{
	unsigned first = call->arg[0], last = call->arg[1], flags = call->arg[2];
	long result = 0;

	if (flags & RANGE_UNSHARE && first <= last) {
		if ((result = call_pinned(call, PIN_KERNEL_STATE)) == 0)
			descriptors_leave_table();
		return result;
	}
	if (flags || first > last || this_task()->own_descriptor_table)
		return plain_call(call);
	descriptors_closing(first, last);
	for (unsigned own;
	     result == 0 && (own = next_own_descriptor(first)) <= last && own != UINT32_MAX;
	     first = own + 1)
		if (first < own)
			result = sys(SYS_close_range, first, own - 1, 0);
	return result || first > last ? result : sys(SYS_close_range, first, last, 0);
}

static long duplicated(int original, long copy)
{
	struct descriptor *from = descriptor_peek(original), *to;

	if (copy < 0 || copy == original)
		return copy;
	/* Any other kind can be found out again. */
	bool from_proc = from && from->kind >= FILE_TASK_LIST;

	if ((to = descriptor_opened((int)copy, from_proc ? from->kind : FILE_UNKNOWN,
				    NOT_EXCLUSIVE)) &&
	    from)
		to->tid = from->tid;
	return copy;
}

static void stop_being_exclusive(int fd)
{
	struct descriptor *descriptor = descriptor_peek(fd);

	if (descriptor)
		descriptor->epoch = NOT_EXCLUSIVE;
}

long serve_dup(struct call *call)
{
	stop_being_exclusive((int)call->arg[0]);
	return duplicated((int)call->arg[0], plain_call(call));
}

long serve_dup2(struct call *call)
{
	int from = (int)call->arg[0], to = (int)call->arg[1];

	if (from != to && from >= 0) {
		if (is_own_descriptor(to))
			own_descriptors_make_room(to);
		if (is_own_descriptor(to))
			return -EBUSY; /* as Linux says of a number that is in mid-allocation */
		descriptor_closing(to);
	}
	return serve_dup(call);
}

/* A thread that is to receive a descriptor's signals must be known to the kernel. */
static long set_owner(struct call *call)
{
	struct f_owner_ex owner;

	if (!user_copy(&owner, (void *)call->arg[2], sizeof owner) || !tid_is_ours(owner.pid) ||
	    (owner.type != F_OWNER_TID && !tid_is_virtual(owner.pid)))
		return plain_call(call);
	long real = owner.type == F_OWNER_TID ? task_pin(owner.pid, PIN_SIGNALS) : process_id;

	owner.pid = (int)real;
	return real < 0 ? real : sys(SYS_fcntl, call->arg[0], F_SETOWN_EX, &owner);
}

static long get_owner(struct call *call)
{
	struct f_owner_ex *owner = (void *)call->arg[2];
	long result = plain_call(call);
	uint32_t real;

	if (result == 0 && user_load32(&owner->pid, &real) && real) {
		tasks_lock_take();
		struct task *task = task_find(real);

		if (task)
			user_store32(&owner->pid, task->thread.tid);
		tasks_lock_release();
	}
	return result;
}

static long change_flags(struct call *call)
{
	long result = plain_call(call);

	unlearn((int)call->arg[0], KNOWN_TO_BLOCK | KNOWN_NOT_TO_BLOCK);
	return result;
}

long serve_fcntl(struct call *call)
{
	switch ((int)call->arg[1]) {
	case F_DUPFD:
	case F_DUPFD_CLOEXEC:
		if (is_own_descriptor((int)call->arg[2]))
			own_descriptors_make_room((int)call->arg[2]);
		return serve_dup(call);
	case F_SETFL:
		return change_flags(call);
	case F_SETOWN: /* any thread's id stands for the process */
		if (tid_is_virtual((int)call->arg[2]))
			call->arg[2] = process_id;
		return plain_call(call);
	case F_SETOWN_EX:
		return set_owner(call);
	case F_GETOWN_EX:
		return get_owner(call);
	case F_GETFL:
	case F_GETFD:
	case F_SETFD:
		return plain_call(call);
	default:
		return real_call(call, MAY_BLOCK);
	}
}

static bool changes_terminal(unsigned request)
{
	return (request >= TCSETS && request <= TCFLSH && request != TCGETA) ||
	       request == TIOCSPGRP || request == TIOCSETD || request == TCSBRKP;
}

long serve_ioctl(struct call *call)
{
	unsigned request = call->arg[1];

	if (request == FIONBIO)
		return change_flags(call);
	return changes_terminal(request) ? real_terminal_call(call, MAY_BLOCK)
					 : real_call(call, MAY_BLOCK);
}

long serve_setsockopt(struct call *call)
{
	int fd = (int)call->arg[0], level = (int)call->arg[1], option = (int)call->arg[2];

	if (level == SOL_SOCKET && option == SO_RCVLOWAT)
		descriptors.low_water_marks = true;
	if (level == SOL_SOCKET && option == SO_LINGER)
		sockets_linger = true;
	long result = plain_call(call);

	if (level == SOL_SOCKET)
		unlearn(fd, NO_TIMEOUTS);
	if (level == IPPROTO_TCP && option == UPPER_LAYER_PROTOCOL)
		unlearn(fd, IS_TCP); /* with TLS, a read stops at the end of a record */
	return result;
}
