/* accept, connect and the calls for several messages: none has a flag against blocking that will
 * do. */
#include <fcntl.h>
#include <sys/socket.h>

#include "preload/linux/calls.h"
#include "preload/linux/real_call.h"
#include "preload/linux/waiting.h"

struct socket_call {
	struct operation operation;
	struct call *call;
	uint32_t epoch; /* before the last attempt */
};

static long call_when_ready(struct operation *operation, int fd, bool block)
{
	struct socket_call *pending = (struct socket_call *)operation;

	if (!block && !is_ready(fd, operation->output))
		return -EAGAIN;
	pending->call->arg[0] = fd;
	pending->epoch = load_relaxed(descriptors.epoch);
	/* If another process is quicker, this blocks after all, and is handed off. */
	return real_call(pending->call, MAY_BLOCK);
}

static struct socket_call prepare(struct call *call, enum wait_reason reason)
{
	int fd = (int)call->arg[0];

	return (struct socket_call){{.attempt = call_when_ready,
				     .descriptor = descriptor_of(fd),
				     .fd = fd,
				     .reason = reason,
				     .output = reason == WAIT_CONNECT,
				     .attempt_may_block = true},
				    call,
				    NOT_EXCLUSIVE};
}

/* Waits for input if `may_wait` and the socket blocks, then makes the call. */
static long wait_then_call(struct socket_call *pending, bool may_wait)
{
	struct operation *operation = &pending->operation;
	struct descriptor *descriptor = operation->descriptor;
	uint64_t since = before_attempt();

	if (may_wait && !at_home() &&
	    !(descriptor->facts & KNOWN_NOT_TO_BLOCK && descriptor_is_exclusive(descriptor)) &&
	    !is_ready(operation->fd, false))
		return operation_wait_if_blocking(operation, since);
	return call_when_ready(operation, operation->fd, true);
}

static bool is_listening(struct descriptor *descriptor, int fd)
{
	if (!descriptor || !is_socket(descriptor->kind) || at_home())
		return false;
	if (!(descriptor->facts & IS_LISTENING) && socket_option(fd, SO_ACCEPTCONN) > 0)
		descriptor->facts |= IS_LISTENING;
	return descriptor->facts & IS_LISTENING;
}

long serve_accept(struct call *call)
{
	struct socket_call pending = prepare(call, WAIT_ACCEPT);
	struct descriptor *listener = pending.operation.descriptor, *accepted;
	enum file_kind kind = listener && is_socket(listener->kind) ? listener->kind : FILE_UNKNOWN;
	unsigned facts = kind ? listener->facts & (IS_TCP | IS_SEQPACKET) : 0;
	bool nonblocking = call->nr == SYS_accept4 && call->arg[3] & SOCK_NONBLOCK;
	long fd = wait_then_call(&pending, is_listening(listener, pending.operation.fd));

	if (fd >= 0 && (accepted = descriptor_opened((int)fd, kind, pending.epoch)))
		store_relaxed(accepted->facts,
			      facts | (nonblocking ? KNOWN_NOT_TO_BLOCK : KNOWN_TO_BLOCK));
	if (fd >= 0)
		spend_budget();
	return fd;
}

long serve_recvmmsg(struct call *call)
{
	struct socket_call pending = prepare(call, WAIT_READ);
	struct descriptor *descriptor = pending.operation.descriptor;
	bool waits = !(call->arg[3] & (MSG_DONTWAIT | MSG_ERRQUEUE | MSG_OOB)) &&
		     (unsigned)call->arg[2] && !call->arg[4];

	return wait_then_call(&pending, waits && descriptor && is_socket(descriptor->kind));
}

long serve_sendmmsg(struct call *call)
{
	struct descriptor *descriptor = descriptor_of((int)call->arg[0]);

	if (!descriptor || this_worker()->confined ||
	    socket_option((int)call->arg[0], SO_DOMAIN) == AF_UNIX)
		descriptors_may_be_shared();
	return real_call(call, MAY_BLOCK);
}

/*
 * Linux offers no way to start a connection without waiting but O_NONBLOCK. It is set for the
 * length of that one call, and only on an exclusive socket, where no other process can see it. Once
 * the outcome is known, a second connect reports it just as the blocking one would have.
 */
long serve_connect(struct call *call)
{
	struct socket_call pending = prepare(call, WAIT_CONNECT);
	struct operation *operation = &pending.operation;
	struct descriptor *descriptor = operation->descriptor;
	uint64_t since = before_attempt();
	int64_t timeout;
	long flags;

	if (!descriptor || at_home() || !(descriptor->facts & IS_TCP) ||
	    !descriptor_is_exclusive(descriptor) || descriptor->pollable.interest ||
	    !descriptor_blocks(descriptor, operation->fd, true, &timeout) ||
	    (flags = sys(SYS_fcntl, operation->fd, F_GETFL)) < 0)
		return real_call(call, MAY_BLOCK);
	sys(SYS_fcntl, operation->fd, F_SETFL, flags | O_NONBLOCK);
	long result = plain_call(call);

	sys(SYS_fcntl, operation->fd, F_SETFL, flags);
	if (result != -EINPROGRESS && result != -EALREADY)
		return result;
	result = call_when_ready(operation, operation->fd, false);
	if (result == -EAGAIN)
		result = operation_wait_if_blocking(operation, since);
	return result == -EAGAIN ? -EINPROGRESS : result;
}
