#include "preload/linux/descriptor.h"

#include <asm/ioctls.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/stat.h>

#include "preload/linux/own_descriptors.h"

#define CHUNK_SIZE (DESCRIPTORS_PER_CHUNK * sizeof(struct descriptor))

struct descriptor_table descriptors;

static _Atomic unsigned chunks_in_use;

bool descriptors_init(void)
{
	for (unsigned at = 0; at < chunks_in_use; at++) /* left by the parent of a fork */
		if (descriptors.chunks[at])
			pages_unmap(atomic_exchange(&descriptors.chunks[at], NULL), CHUNK_SIZE);
	descriptors.epoch = NOT_EXCLUSIVE + 1;
	chunks_in_use = 1;
	descriptors.chunks[0] = pages_map(CHUNK_SIZE);
	return descriptors.chunks[0] != NULL;
}

struct descriptor *descriptor_create(int fd)
{
	struct descriptor *descriptor = descriptor_peek(fd), *none = NULL;
	unsigned at = (unsigned)fd / DESCRIPTORS_PER_CHUNK;

	if (descriptor || at >= DESCRIPTOR_CHUNKS || this_task()->own_descriptor_table ||
	    !(descriptor = pages_map(CHUNK_SIZE)))
		return descriptor;
	for (unsigned known = chunks_in_use; known <= at;)
		atomic_compare_exchange_weak(&chunks_in_use, &known, at + 1);
	if (!atomic_compare_exchange_strong(&descriptors.chunks[at], &none, descriptor))
		pages_unmap(descriptor, CHUNK_SIZE);
	return descriptor_peek(fd);
}

long socket_option(int fd, int option)
{
	int value = 0;
	socklen_t size = sizeof value;

	return sys(SYS_getsockopt, fd, SOL_SOCKET, option, &value, &size) ?: value;
}

static enum file_kind classify_socket(struct descriptor *descriptor, int fd)
{
	long type = socket_option(fd, SO_TYPE);

	if (type == SOCK_SEQPACKET)
		descriptor->facts |= IS_SEQPACKET;
	if (type != SOCK_STREAM)
		return type < 0 ? FILE_ORDINARY : FILE_DATAGRAM;
	if (socket_option(fd, SO_PROTOCOL) == IPPROTO_TCP &&
	    socket_option(fd, SO_DOMAIN) != AF_NETLINK)
		descriptor->facts |= IS_TCP;
	if (socket_option(fd, SO_RCVLOWAT) > 1)
		descriptors.low_water_marks = true;
	return FILE_STREAM;
}

struct descriptor *descriptor_classify(int fd)
{
	struct stat status = {0};
	struct descriptor *descriptor;
	enum file_kind kind = FILE_ORDINARY;

	if (this_worker()->confined || sys(SYS_fstat, fd, &status) != 0 ||
	    !(descriptor = descriptor_create(fd)))
		return NULL;
	if (S_ISFIFO(status.st_mode))
		descriptor->facts |= IS_FIFO;
	if (S_ISSOCK(status.st_mode))
		kind = classify_socket(descriptor, fd);
	else if (S_ISFIFO(status.st_mode) || !(status.st_mode & S_IFMT))
		kind = FILE_NOWAIT;
	else if (S_ISCHR(status.st_mode) && sys(SYS_ioctl, fd, TCGETS, &status) == 0)
		kind = FILE_TERMINAL;
	descriptor->kind = kind;
	return descriptor;
}

static void forget(struct descriptor *descriptor, int fd)
{
	pollable_forget(&descriptor->pollable, fd, !descriptor_is_exclusive(descriptor),
			duplicate_out_of_the_way);
	store_relaxed(descriptor->kind, FILE_UNKNOWN);
	store_relaxed(descriptor->facts, 0);
	store_relaxed(descriptor->epoch, NOT_EXCLUSIVE);
	store_relaxed(descriptor->drained_at, 0);
	store_relaxed(descriptor->other_end, NULL);
}

struct descriptor *descriptor_opened(int fd, enum file_kind kind, uint32_t epoch)
{
	struct descriptor *descriptor = kind || epoch ? descriptor_create(fd) : descriptor_peek(fd);

	own_descriptors_keep_clear_of(fd);
	if (descriptor) {
		forget(descriptor, fd); /* in case its last file was closed behind our back */
		store_relaxed(descriptor->kind, kind);
		store_relaxed(descriptor->epoch, epoch);
	}
	return descriptor;
}

void descriptor_closing(int fd)
{
	struct descriptor *descriptor = descriptor_peek(fd);

	if (descriptor)
		forget(descriptor, fd);
}

void descriptors_closing(unsigned first, unsigned last)
{
	for (unsigned fd = first; fd <= last && fd < chunks_in_use * DESCRIPTORS_PER_CHUNK; fd++) {
		struct descriptor *descriptor = descriptor_peek((int)fd);

		if (descriptor &&
		    (descriptor->kind || descriptor->epoch || descriptor->pollable.interest))
			forget(descriptor, (int)fd);
	}
}

void descriptors_may_be_shared(void)
{
	if (++descriptors.epoch == NOT_EXCLUSIVE)
		descriptors.epoch++;
}

void descriptors_leave_table(void)
{
	descriptors_may_be_shared();
	own_descriptors_close();
	this_task()->own_descriptor_table = true;
	this_worker()->confined = true; /* it cannot reach the poller */
}

bool descriptor_blocks(struct descriptor *descriptor, int fd, bool output, int64_t *timeout)
{
	unsigned facts = descriptor_is_exclusive(descriptor) ? load_relaxed(descriptor->facts) : 0;
	unsigned no_timeout = output ? NO_OUTPUT_TIMEOUT : NO_INPUT_TIMEOUT;
	enum file_kind kind = load_relaxed(descriptor->kind);
	struct timeval limit = {0};
	socklen_t size = sizeof limit;

	*timeout = NEVER;
	if (!(facts & (KNOWN_TO_BLOCK | KNOWN_NOT_TO_BLOCK))) {
		long flags = sys(SYS_fcntl, fd, F_GETFL);

		facts |= flags < 0 || flags & O_NONBLOCK ? KNOWN_NOT_TO_BLOCK : KNOWN_TO_BLOCK;
		descriptor->facts &= ~(KNOWN_TO_BLOCK | KNOWN_NOT_TO_BLOCK);
		descriptor->facts |= facts & (KNOWN_TO_BLOCK | KNOWN_NOT_TO_BLOCK);
	}
	if (facts & (KNOWN_NOT_TO_BLOCK | no_timeout) || !is_socket(kind))
		return !(facts & KNOWN_NOT_TO_BLOCK);
	sys(SYS_getsockopt, fd, SOL_SOCKET, output ? SO_SNDTIMEO : SO_RCVTIMEO, &limit, &size);
	if (!limit.tv_sec && !limit.tv_usec)
		descriptor->facts |= no_timeout;
	else
		*timeout = min64(limit.tv_sec, INT32_MAX) * SECOND + limit.tv_usec * MICROSECOND;
	return true;
}
