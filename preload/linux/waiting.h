/*
 * The loop that turns a blocking call on one descriptor into attempts that do not block, with waits
 * for the poller in between. What it cannot wait for, it finishes with a real call.
 */
#ifndef MN_PRELOAD_LINUX_WAITING_H
#define MN_PRELOAD_LINUX_WAITING_H

#include "preload/linux/descriptor.h"

struct operation {
	/* Returns -EAGAIN to wait. Told to `block`, it makes the real call for what is left. */
	long (*attempt)(struct operation *operation, int fd, bool block);
	struct descriptor *descriptor;
	int fd;
	enum wait_reason reason;
	bool output;
	bool attempt_may_block;	 /* it checks readiness, then makes a real call */
	bool may_wait_in_kernel; /* its real call is as good as a wait here */
	struct deadline deadline;
};

/* The start of the current slice: a time that is no later than any attempt from now on. */
static inline uint64_t before_attempt(void)
{
	return load_relaxed(this_worker()->slice_start);
}

/*
 * Waits and attempts until that gives anything but -EAGAIN. Nothing was there at the tick `since`.
 * Gives -EAGAIN at the deadline, and a restart code for a signal.
 */
long operation_wait(struct operation *operation, uint64_t since);
/* The same, if the descriptor blocks, within the socket's time-out. */
long operation_wait_if_blocking(struct operation *operation, uint64_t since);

/* Whether a call would not block now. */
bool is_ready(int fd, bool output);

#endif
