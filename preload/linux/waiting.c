#include "preload/linux/waiting.h"

#include <poll.h>

#include "core/solitude.h"
#include "preload/linux/signal.h"
#include "preload/linux/time.h"

bool is_ready(int fd, bool output)
{
	struct pollfd wanted = {fd, output ? POLLOUT : POLLIN, 0};
	long result;

	while ((result = sys(SYS_poll, &wanted, 1, 0)) == -EINTR)
		continue;
	return result != 0;
}

/* Keeps a close of the descriptor, and so the reuse of its number, waiting until we are done. */
static long attempt_while_watching(struct operation *operation, struct watch *watch)
{
	store_relaxed(watch->fired, false);
	if (operation->attempt_may_block)
		full_fence();
	else
		watch->in_use = true; /* before `fd` is read; partner: pollable_forget() */
	int fd = watch->fd;
	long result = fd == operation->fd ? operation->attempt(operation, fd, false) : -EAGAIN;

	store_release(watch->in_use, false);
	return result;
}

long operation_wait(struct operation *operation, uint64_t since)
{
	struct task *self = this_task();
	struct watch watch;
	long result = -EAGAIN;
	bool for_real = false;

	if (unlikely(thread_is_solitary(&self->thread)) && operation->may_wait_in_kernel &&
	    solitude_begin(&operation->descriptor->pollable, operation->fd)) {
		result = operation->attempt(operation, operation->fd, true);
		solitude_end();
		if (result == -EAGAIN)
			time_has_passed();
		if (result > -ERESTARTSYS || signal_interrupts(self))
			return result;
		/* No handler is due, and a restart would wait the whole time anew. */
		result = -EAGAIN;
	}
	watch.kind = operation->output ? WATCH_WRITER : WATCH_READER;
	watch.events = operation->output ? EPOLLOUT : EPOLLIN | EPOLLRDHUP;
	store_relaxed(watch.fd, operation->fd);
	if (at_home() || !watch_add(&watch, &operation->descriptor->pollable, since))
		return operation->attempt(operation, operation->fd, true);

	for (enum wait_state state = WOKEN; result == -EAGAIN && state != TIMED_OUT;) {
		state = watch_wait(&watch, 1, operation->reason, operation->deadline);
		bool interrupted = state == INTERRUPTED && signal_interrupts(self);

		if (!interrupted && (for_real = watch.orphaned || at_home()))
			break;
		if (!at_home())
			result = attempt_while_watching(operation, &watch);
		if (result == -EAGAIN && interrupted)
			result = operation->deadline.ns == NEVER ? -ERESTARTSYS : -ERESTARTNOHAND;
		if (state == TIMED_OUT)
			time_has_passed();
	}
	watch_remove(&watch);
	if (for_real)
		result = operation->attempt(operation, watch.fd, true);
	if (unlikely(watch.orphaned) && watch.fd >= 0)
		sys(SYS_close, watch.fd);
	return result;
}

static NOINLINE bool set_deadline_if_blocking(struct operation *operation)
{
	int64_t timeout;

	if (!descriptor_blocks(operation->descriptor, operation->fd, operation->output, &timeout))
		return false;
	operation->deadline = timeout == NEVER ? NO_DEADLINE : deadline_in(timeout);
	return true;
}

long operation_wait_if_blocking(struct operation *operation, uint64_t since)
{
	return set_deadline_if_blocking(operation) ? operation_wait(operation, since) : -EAGAIN;
}
