/*
 * read, write and their vector, socket and message forms.
 *
 * The first attempt is the program's call with a flag against blocking. A blocking write, or a read
 * with MSG_WAITALL, then goes on piece by piece until it is complete.
 *
 * The kernel's own calls overwrite the CPU's return predictor, so each function that a syscall
 * returns through costs a misprediction. Hence the inlining of the usual case.
 */
#include <asm/ioctls.h>
#include <asm/termbits.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "preload/linux/calls.h"
#include "preload/linux/procfs.h"
#include "preload/linux/real_call.h"
#include "preload/linux/time.h"
#include "preload/linux/waiting.h"
#include "x86/user_memory.h"

enum { NO_WAIT = 8 /* RWF_NOWAIT */, MOST_PARTS = 1024, LARGEST_TRANSFER = 0x7ffff000 };

enum { BROKEN = EPOLLERR | EPOLLHUP };

struct transfer {
	struct operation operation;
	const struct call *call;
	int flags;		   /* MSG_* */
	int flags_at;		   /* which argument holds them; 0 if the call has none */
	const struct iovec *parts; /* those not yet complete; the program's unless it is `single` */
	size_t part_count, offset; /* into the first */
	struct iovec single;
	size_t done, total;
	bool whole; /* it is not over until `total` */
};

static bool skip_past(struct transfer *transfer, size_t bytes)
{
	struct iovec part;

	for (transfer->offset += bytes; transfer->part_count; transfer->part_count--) {
		if (!user_copy(&part, transfer->parts, sizeof part))
			return false;
		if (transfer->offset < part.iov_len)
			return true;
		transfer->offset -= part.iov_len;
		transfer->parts++;
	}
	return false;
}

/* Returns whether there is more to do. */
static inline bool advance(struct transfer *transfer, size_t bytes)
{
	transfer->done += bytes;
	return transfer->whole && transfer->done < transfer->total && skip_past(transfer, bytes);
}

static ALWAYS_INLINE long make(const struct call *call, bool block)
{
	return block ? real_call(call, MAY_BLOCK) : with_its_signal(plain_call(call));
}

/* One call for as much of the rest as can be described without copying the program's vector. */
static NOINLINE long next_piece(struct transfer *transfer, int fd, bool block)
{
	bool output = transfer->operation.output;
	struct iovec piece;
	struct msghdr message = {.msg_iov = (struct iovec *)transfer->parts,
				 .msg_iovlen = transfer->part_count};
	/* Linux raises SIGPIPE for a socket only if nothing has been sent. */
	int flags = transfer->flags | (block ? 0 : MSG_DONTWAIT) |
		    (output && transfer->done ? MSG_NOSIGNAL : 0);

	if (transfer->offset || transfer->parts == &transfer->single) {
		if (!user_copy(&piece, transfer->parts, sizeof piece))
			return -EFAULT;
		piece = (struct iovec){(char *)piece.iov_base + transfer->offset,
				       piece.iov_len - transfer->offset};
		message.msg_iov = &piece;
		message.msg_iovlen = 1;
	}
	if (!is_socket(transfer->operation.descriptor->kind) || (block && !transfer->flags_at))
		return make(&(struct call){block    ? (output ? SYS_writev : SYS_readv)
					   : output ? SYS_pwritev2
						    : SYS_preadv2,
					   {fd, (long)message.msg_iov, (long)message.msg_iovlen, -1,
					    0, NO_WAIT}},
			    block);
	if (message.msg_iov == &piece)
		return make(&(struct call){output ? SYS_sendto : SYS_recvfrom,
					   {fd, (long)piece.iov_base, (long)piece.iov_len, flags}},
			    block);
	return make(&(struct call){output ? SYS_sendmsg : SYS_recvmsg, {fd, (long)&message, flags}},
		    block);
}

static NOINLINE long programs_call(struct transfer *transfer, int fd, bool block)
{
	struct call call = *transfer->call;

	call.arg[0] = fd;
	if (!block)
		call.arg[transfer->flags_at] |= MSG_DONTWAIT;
	return make(&call, block);
}

static ALWAYS_INLINE long try_whole_buffer(struct transfer *transfer, int fd, bool output)
{
	const long *arg = transfer->call->arg;
	bool has_address = transfer->flags_at;

	if (!is_socket(transfer->operation.descriptor->kind))
		return with_its_signal(sys(output ? SYS_pwritev2 : SYS_preadv2, fd,
					   &transfer->single, 1, -1, 0, NO_WAIT));
	return with_its_signal(sys(output ? SYS_sendto : SYS_recvfrom, fd, arg[1], arg[2],
				   transfer->flags | MSG_DONTWAIT, has_address ? arg[4] : 0,
				   has_address ? arg[5] : 0));
}

/* A fault makes a read short too. */
static inline bool has_room_beyond(const struct iovec *buffer, size_t used)
{
	uintptr_t start = (uintptr_t)buffer->iov_base, last = start + buffer->iov_len - 1;
	uint32_t word;

	return used < buffer->iov_len &&
	       (last / PAGE == start / PAGE || user_load32((void *)(last & -sizeof word), &word));
}

static ALWAYS_INLINE void note_drained(struct transfer *transfer, long result, uint64_t since)
{
	struct descriptor *descriptor = transfer->operation.descriptor;
	bool short_read = result > 0 && !(transfer->flags & ~(MSG_DONTWAIT | MSG_NOSIGNAL)) &&
			  !transfer->done && descriptor->facts & IS_TCP &&
			  transfer->parts == &transfer->single &&
			  descriptor_is_exclusive(descriptor) &&
			  has_room_beyond(&transfer->single, result);

	store_relaxed(descriptor->drained_at, result == -EAGAIN || short_read ? since : 0);
}

static inline void wake_other_end(struct descriptor *descriptor)
{
	struct descriptor *reader = load_relaxed(descriptor->other_end);

	if (reader)
		pollable_wake_reader(&reader->pollable);
}

static ALWAYS_INLINE long attempt_inline(struct transfer *transfer, int fd, bool output, bool block)
{
	struct operation *operation = &transfer->operation;
	long result;

	do {
		uint64_t since = before_attempt();

		/* A pending error is for the next call: Linux returns what was transferred before
		 * it. */
		if (unlikely(transfer->done) && output &&
		    operation->descriptor->kind == FILE_STREAM &&
		    (operation->descriptor->pollable.troubles & BROKEN) == BROKEN)
			return 0;
		if (likely(!transfer->done && !block && transfer->parts == &transfer->single))
			result = try_whole_buffer(transfer, fd, output);
		else if (!transfer->done && (block || transfer->flags_at))
			result = programs_call(transfer, fd, block);
		else
			result = next_piece(transfer, fd, block);
		if (!output && !block)
			note_drained(transfer, result, since);
		else if (result > 0)
			wake_other_end(operation->descriptor);
	} while (result > 0 && advance(transfer, result) &&
		 !(block && this_thread()->fiber.attention & ATTENTION_SIGNAL));
	return result;
}

static long attempt(struct operation *operation, int fd, bool block)
{
	return attempt_inline((struct transfer *)operation, fd, operation->output, block);
}

/* A terminal polls as a read would find it only in these modes, and in the foreground. */
static bool terminal_can_be_polled(int fd)
{
	struct termios modes = {0};
	int group = 0;

	return sys(SYS_ioctl, fd, TCGETS, &modes) == 0 &&
	       (modes.c_lflag & ICANON || (modes.c_cc[VMIN] == 1 && !modes.c_cc[VTIME])) &&
	       (sys(SYS_ioctl, fd, TIOCGPGRP, &group) != 0 || !group ||
		group == sys(SYS_getpgid, 0));
}

static bool would_wait(int fd, bool output)
{
	long flags = sys(SYS_fcntl, fd, F_GETFL);

	return flags >= 0 && !(flags & O_NONBLOCK) &&
	       (flags & O_ACCMODE) != (output ? O_RDONLY : O_WRONLY);
}

static long attempt_when_ready(struct operation *operation, int fd, bool block)
{
	struct transfer *transfer = (struct transfer *)operation;
	struct call call = *transfer->call;

	if (!block && !is_ready(fd, operation->output))
		return -EAGAIN;
	call.arg[0] = fd;
	return operation->descriptor->kind == FILE_TERMINAL ? real_terminal_call(&call, MAY_BLOCK)
							    : real_call(&call, MAY_BLOCK);
}

/* For files that have no way to try without blocking. */
static NOINLINE long transfer_when_ready(struct transfer *transfer)
{
	struct operation *operation = &transfer->operation;
	struct descriptor *descriptor = operation->descriptor;
	uint64_t since = before_attempt();
	/* A FIFO that has never had a writer reads as ended, but does not poll as ready. */
	bool waits = descriptor->kind == FILE_TERMINAL
			     ? !operation->output && terminal_can_be_polled(operation->fd)
			     : operation->output || !(descriptor->facts & IS_FIFO) ||
				       descriptor->facts & HAS_HAD_WRITER;
	/* An eventfd and its kin refuse a buffer that is too small at once. */
	bool is_event_source = descriptor->kind == FILE_POLLABLE && !(descriptor->facts & IS_FIFO);

	waits = waits && !(is_event_source && transfer->total < sizeof(uint64_t));
	operation->attempt = attempt_when_ready;
	operation->attempt_may_block = true;
	operation->deadline = NO_DEADLINE;
	waits = waits && !is_ready(operation->fd, operation->output) &&
		would_wait(operation->fd, operation->output);
	long result = waits ? operation_wait(operation, since)
			    : attempt_when_ready(operation, operation->fd, true);

	if (result > 0 && !operation->output)
		descriptor->facts |= HAS_HAD_WRITER;
	if (is_event_source)
		time_has_passed();
	return result;
}

static ALWAYS_INLINE long transfer_with_waits(struct transfer *transfer, bool output)
{
	struct operation *operation = &transfer->operation;
	struct descriptor *descriptor = operation->descriptor;
	uint64_t since = before_attempt();
	long result = -EAGAIN;

	if (!output && !transfer->flags && descriptor->facts & KNOWN_TO_BLOCK &&
	    descriptor->facts & IS_TCP && descriptor_is_drained(descriptor) &&
	    descriptor_is_exclusive(descriptor) && descriptor->pollable.interest)
		since = load_relaxed(descriptor->drained_at);
	else
		result = attempt_inline(transfer, operation->fd, output, false);

	if (descriptor->kind == FILE_NOWAIT && !transfer->done &&
	    (result == -EOPNOTSUPP || result == -ENOSYS || result == -EPERM)) {
		descriptor->kind = FILE_POLLABLE;
		return transfer_when_ready(transfer);
	}
	if (result != -EAGAIN || transfer->flags & MSG_DONTWAIT)
		spend_budget();
	else if (output && descriptor->kind == FILE_DATAGRAM) /* no poll tells of the receiver */
		result = attempt(operation, operation->fd, true);
	else
		result = operation_wait_if_blocking(operation, since);
	if (descriptor->kind == FILE_NOWAIT && !(descriptor->facts & IS_FIFO) && !output)
		time_has_passed(); /* it may be a timer */
	return transfer->done ? (long)transfer->done : result;
}

static bool measure_parts(struct transfer *transfer)
{
	struct iovec part;

	if (transfer->part_count > MOST_PARTS)
		return false;
	for (size_t i = 0; i < transfer->part_count; i++) {
		if (!user_copy(&part, &transfer->parts[i], sizeof part) ||
		    part.iov_len > LARGEST_TRANSFER)
			return false;
		transfer->total += part.iov_len;
	}
	return true;
}

/* Whether only the kernel's own blocking has the right meaning. */
static inline bool needs_real_call(const struct transfer *transfer, enum file_kind kind)
{
	int flags = transfer->flags;

	if (transfer->total > LARGEST_TRANSFER || (!transfer->total && !transfer->flags_at))
		return true;
	if (!is_socket(kind))
		return transfer->flags_at;
	if (transfer->operation.output)
		return flags & (MSG_OOB | MSG_FASTOPEN | MSG_ZEROCOPY);
	return flags & (MSG_OOB | MSG_ERRQUEUE) ||
	       (flags & MSG_WAITALL && flags & (MSG_PEEK | MSG_TRUNC)) ||
	       (kind == FILE_STREAM && load_relaxed(descriptors.low_water_marks) &&
		socket_option(transfer->operation.fd, SO_RCVLOWAT) > 1);
}

/* `parts` and `part_count`, or `single`, describe the data. */
static ALWAYS_INLINE long serve_transfer(struct transfer *transfer, struct call *call, bool output,
					 int flags_at)
{
	struct operation *operation = &transfer->operation;
	int fd = (int)call->arg[0];
	struct descriptor *descriptor = descriptor_of(fd);
	enum file_kind kind = descriptor ? load_relaxed(descriptor->kind) : FILE_ORDINARY;

	if (kind == FILE_TASK_NAME && call->nr == SYS_write)
		return procfs_write_name(descriptor, call);
	if (kind == FILE_TERMINAL && at_home())
		return real_terminal_call(call, MAY_BLOCK);
	/* An attempt would have to be followed by asking whether it still does not block. */
	if (descriptor && descriptor->facts & KNOWN_NOT_TO_BLOCK &&
	    !descriptor_is_exclusive(descriptor) && kind != FILE_TERMINAL) {
		long result = real_call(call, MAY_BLOCK);

		if (!this_processor()) /* it did block, then */
			descriptor->facts &= ~KNOWN_NOT_TO_BLOCK;
		if (kind == FILE_NOWAIT && !output)
			time_has_passed();
		spend_budget();
		return result;
	}
	/* An eventfd has room for 2^64 - 2, and no way to write without blocking. */
	if (kind == FILE_NOWAIT && output && !(descriptor->facts & IS_FIFO)) {
		long result = real_call(call, MAY_BLOCK);

		pollable_wake_reader(&descriptor->pollable);
		return result;
	}
	if (kind == FILE_ORDINARY || kind >= FILE_TASK_LIST || at_home())
		return real_call(call, MAY_BLOCK);

	*operation = (struct operation){.attempt = attempt,
					.descriptor = descriptor,
					.fd = fd,
					.reason = output ? WAIT_WRITE : WAIT_READ,
					.output = output};
	transfer->call = call;
	transfer->flags_at = flags_at;
	transfer->flags = flags_at				       ? (int)call->arg[flags_at]
			  : output && descriptor->facts & IS_SEQPACKET ? MSG_EOR
								       : 0;
	transfer->offset = transfer->done = 0;
	transfer->total = transfer->parts == &transfer->single ? transfer->single.iov_len : 0;
	transfer->whole = !(transfer->flags & MSG_DONTWAIT) && kind != FILE_DATAGRAM &&
			  (output ? kind == FILE_STREAM || descriptor->facts & IS_FIFO
				  : transfer->flags & MSG_WAITALL);
	operation->may_wait_in_kernel = !output && !transfer->whole && is_socket(kind);
	if ((transfer->parts != &transfer->single && !measure_parts(transfer)) ||
	    needs_real_call(transfer, kind))
		return real_call(call, MAY_BLOCK);
	if (kind == FILE_POLLABLE || kind == FILE_TERMINAL)
		return transfer_when_ready(transfer);
	return transfer_with_waits(transfer, output);
}

static ALWAYS_INLINE long serve_buffer(struct call *call, bool output, int flags_at)
{
	struct transfer transfer;

	transfer.single = (struct iovec){(void *)call->arg[1], call->arg[2]};
	transfer.parts = &transfer.single;
	transfer.part_count = 1;
	return serve_transfer(&transfer, call, output, flags_at);
}

static long serve_vector(struct call *call, const struct iovec *parts, size_t count, bool output,
			 int flags_at)
{
	struct transfer transfer;

	transfer.parts = parts;
	transfer.part_count = count;
	return serve_transfer(&transfer, call, output, flags_at);
}

static long serve_message(struct call *call, bool output)
{
	struct msghdr message;

	if (!user_copy(&message, (void *)call->arg[1], sizeof message))
		return real_call(call, MAY_BLOCK);
	if (message.msg_controllen && output)
		descriptors_may_be_shared();
	if (message.msg_controllen && !output && call->arg[2] & MSG_WAITALL)
		return real_call(call, MAY_BLOCK);
	return serve_vector(call, message.msg_iov, message.msg_iovlen, output, 2);
}

static long serve_input(struct call *call, int flags_at)
{
	return serve_buffer(call, false, flags_at);
}

static long serve_output(struct call *call, int flags_at)
{
	return serve_buffer(call, true, flags_at);
}

long serve_read(struct call *call)
{
	return serve_input(call, 0);
}

long serve_write(struct call *call)
{
	return serve_output(call, 0);
}

long serve_recvfrom(struct call *call)
{
	return serve_input(call, 3);
}

long serve_sendto(struct call *call)
{
	return serve_output(call, 3);
}

long serve_readv(struct call *call)
{
	return serve_vector(call, (void *)call->arg[1], call->arg[2], false, 0);
}

long serve_writev(struct call *call)
{
	return serve_vector(call, (void *)call->arg[1], call->arg[2], true, 0);
}

long serve_recvmsg(struct call *call)
{
	return serve_message(call, false);
}

long serve_sendmsg(struct call *call)
{
	return serve_message(call, true);
}
