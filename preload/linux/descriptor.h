/*
 * What we know of the program's descriptors: which kind of file each is, and whether it blocks.
 *
 * O_NONBLOCK and socket time-outs belong to the open file, which other descriptors and processes
 * may share and change. They are therefore asked of the kernel before each wait, unless the
 * descriptor is exclusive: we saw it created, and since then it has not been duplicated, nor has
 * anything been forked or sent.
 */
#ifndef MN_PRELOAD_LINUX_DESCRIPTOR_H
#define MN_PRELOAD_LINUX_DESCRIPTOR_H

#include "core/poller.h"
#include "preload/linux/task.h"

enum file_kind {
	FILE_UNKNOWN,
	FILE_ORDINARY, /* real calls, handed off if they last */
	FILE_STREAM,   /* sockets take MSG_DONTWAIT */
	FILE_DATAGRAM,
	FILE_NOWAIT,   /* pipes, eventfds and the like take RWF_NOWAIT */
	FILE_POLLABLE, /* the same, where the kernel refuses it: readiness, then a real call */
	FILE_TERMINAL,
	FILE_TASK_LIST, /* /proc/self/task */
	FILE_TASK_DIRECTORY,
	FILE_TASK_NAME,
	FILE_TASK_STAT,
	FILE_TASK_STATUS,
	FILE_DESCRIPTOR_LIST, /* /proc/self/fd */
};

enum descriptor_fact {
	IS_TCP = 1, /* so a short read has emptied it */
	IS_SEQPACKET = 2,
	IS_FIFO = 4,
	HAS_HAD_WRITER = 8,
	IS_LISTENING = 16,
	/* The rest are only hints unless the descriptor is exclusive. */
	KNOWN_TO_BLOCK = 32,
	KNOWN_NOT_TO_BLOCK = 64,
	NO_INPUT_TIMEOUT = 128,
	NO_OUTPUT_TIMEOUT = 256,
	NO_TIMEOUTS = NO_INPUT_TIMEOUT | NO_OUTPUT_TIMEOUT,
};

enum { NOT_EXCLUSIVE, DESCRIPTORS_PER_CHUNK = 1024, DESCRIPTOR_CHUNKS = 1 << 14 };

struct descriptor {
	struct pollable pollable;
	_Atomic uint64_t drained_at; /* ticks: just before input was last found exhausted, or 0 */
	_Atomic uint32_t epoch;	     /* the sharing epoch that it was created in */
	_Atomic uint16_t facts;
	_Atomic uint8_t kind;
	/* Where what is written here comes out, if we saw both ends made. Only ever a hint. */
	_Atomic(struct descriptor *) other_end;
	int32_t tid; /* of the thread that a /proc file is about */
};

struct descriptor_table {
	_Atomic uint32_t epoch;
	_Atomic bool low_water_marks; /* some socket has SO_RCVLOWAT */
	_Atomic(struct descriptor *) chunks[DESCRIPTOR_CHUNKS];
};

extern INTERNAL struct descriptor_table descriptors;

static inline bool is_socket(enum file_kind kind)
{
	return kind == FILE_STREAM || kind == FILE_DATAGRAM;
}

bool descriptors_init(void);
/* NULL if the number is invalid, memory is short, or the caller has another table. */
struct descriptor *descriptor_create(int fd);

static inline struct descriptor *descriptor_peek(int fd)
{
	unsigned at = (unsigned)fd / DESCRIPTORS_PER_CHUNK;
	struct descriptor *chunk =
		at < DESCRIPTOR_CHUNKS ? load_acquire(descriptors.chunks[at]) : NULL;

	return chunk && !this_task()->own_descriptor_table ? chunk + fd % DESCRIPTORS_PER_CHUNK
							   : NULL;
}

static inline enum file_kind descriptor_known_kind(int fd)
{
	struct descriptor *descriptor = descriptor_peek(fd);

	return descriptor ? load_relaxed(descriptor->kind) : FILE_UNKNOWN;
}

struct descriptor *descriptor_classify(int fd);

/* The record with its kind known, or NULL if calls on it should simply be made for real. */
static inline struct descriptor *descriptor_of(int fd)
{
	struct descriptor *descriptor = descriptor_peek(fd);

	return descriptor && load_relaxed(descriptor->kind) ? descriptor : descriptor_classify(fd);
}

static inline bool descriptor_is_exclusive(struct descriptor *descriptor)
{
	return load_relaxed(descriptor->epoch) == load_relaxed(descriptors.epoch);
}

/* Whether a read now would find nothing that the poller is not going to report anyway. */
static inline bool descriptor_is_drained(struct descriptor *descriptor)
{
	return load_relaxed(descriptor->drained_at) >
		       load_relaxed(descriptor->pollable.last_event) &&
	       !load_relaxed(descriptor->pollable.troubles);
}

/* `epoch` is descriptors.epoch as read before the call that made it, or NOT_EXCLUSIVE. */
struct descriptor *descriptor_opened(int fd, enum file_kind kind, uint32_t epoch);
void descriptor_closing(int fd);
void descriptors_closing(unsigned first, unsigned last);
void descriptors_may_be_shared(void);
/* The calling thread now has a table of its own, of which we know nothing. */
void descriptors_leave_table(void);

/* Returns false if calls on it do not block. Else says how long they may: NEVER, or a time-out. */
bool descriptor_blocks(struct descriptor *descriptor, int fd, bool output, int64_t *timeout);
long socket_option(int fd, int option);

#endif
