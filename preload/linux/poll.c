/*
 * poll, select and epoll_wait. The kernel supplies every answer, from the same call with a zero
 * time-out; the poller only says when to ask again.
 */
#include <poll.h>
#include <sys/time.h>

#include "core/buffer.h"
#include "core/solitude.h"
#include "preload/linux/calls.h"
#include "preload/linux/own_descriptors.h"
#include "preload/linux/real_call.h"
#include "preload/linux/time.h"
#include "preload/linux/waiting.h"
#include "vdso/clock.h"
#include "x86/user_memory.h"

enum { FEW_WATCHES = 3, SETS = 3, WORD_BITS = 64, SELECT_LIMIT = 4096 };
enum {
	WATCHABLE = POLLIN | POLLPRI | POLLOUT | POLLRDNORM | POLLRDBAND | POLLWRNORM | POLLWRBAND |
		    POLLRDHUP
};

static const short events_of_set[SETS] = {POLLIN, POLLOUT, POLLPRI};

/* A call on several descriptors. */
struct multiplex {
	struct call *call;
	int64_t timeout;
	struct deadline deadline;
	size_t entries;
	uint64_t (
		*sets)[SELECT_LIMIT / WORD_BITS]; /* select's, as they were given; NULL for poll */
	size_t set_size;
	struct watch *watches;
	size_t capacity, watching;
	struct watch few[FEW_WATCHES];
};

static bool entry_at(const struct multiplex *multiplex, size_t i, struct pollfd *entry)
{
	if (!multiplex->sets)
		return user_copy(entry, (struct pollfd *)multiplex->call->arg[0] + i,
				 sizeof *entry) &&
		       entry->fd >= 0;
	*entry = (struct pollfd){.fd = (int)i};
	for (int set = 0; set < SETS; set++)
		if (multiplex->sets[set][i / WORD_BITS] >> i % WORD_BITS & 1)
			entry->events = (short)(entry->events | events_of_set[set]);
	return entry->events;
}

static void restore_sets(const struct multiplex *multiplex)
{
	for (int set = 0; multiplex->sets && set < SETS; set++)
		if (multiplex->call->arg[1 + set])
			user_copy((void *)multiplex->call->arg[1 + set], multiplex->sets[set],
				  multiplex->set_size);
}

/* What select says of a number that was closed during its wait. A new call would refuse it. */
static long select_one_by_one(const struct multiplex *multiplex)
{
	static const short answers[SETS] = {POLLIN | POLLHUP | POLLERR | POLLNVAL,
					    POLLOUT | POLLERR | POLLNVAL, POLLPRI | POLLNVAL};
	struct pollfd entry;
	long ready = 0;

	for (size_t word = 0; word < multiplex->set_size / sizeof(uint64_t); word++) {
		uint64_t found[SETS] = {0};

		for (size_t bit = 0, fd = word * WORD_BITS;
		     bit < WORD_BITS && fd < multiplex->entries; bit++, fd++) {
			if (!entry_at(multiplex, fd, &entry))
				continue;
			while (sys(SYS_poll, &entry, 1, 0) == -EINTR)
				continue;
			for (int set = 0; set < SETS; set++) {
				if (entry.events & events_of_set[set] &&
				    entry.revents & answers[set]) {
					found[set] |= UINT64_C(1) << bit;
					ready++;
				}
			}
		}
		for (int set = 0; set < SETS; set++)
			if (multiplex->call->arg[1 + set] &&
			    !user_store64((uint64_t *)multiplex->call->arg[1 + set] + word,
					  found[set]))
				return -EFAULT;
	}
	return ready;
}

static long probe(const struct multiplex *multiplex)
{
	const long *arg = multiplex->call->arg;
	long result;

	do
		result = multiplex->sets ? sys(SYS_pselect6, arg[0], arg[1], arg[2], arg[3],
					       &(struct timespec){0})
					 : sys(SYS_poll, arg[0], arg[1], 0);
	while (result == -EINTR);
	return result;
}

static void stop_watching(struct multiplex *multiplex)
{
	while (multiplex->watching) {
		struct watch *watch = &multiplex->watches[--multiplex->watching];

		watch_remove(watch);
		if (unlikely(watch->orphaned || watch->owns_fd) && watch->fd >= 0) {
			descriptor_closing(watch->fd);
			sys(SYS_close, watch->fd);
		}
	}
}

/* As in Linux, a close ends no wait: the file stays open, and its events still count. */
static COLD void watch_duplicate(struct watch *watch)
{
	watch_remove(watch); /* waits until the closer is done with it */
	struct descriptor *descriptor = descriptor_create(watch->fd);

	watch->owns_fd = true;
	if (descriptor && watch_add(watch, &descriptor->pollable, before_attempt()))
		return;
	watch->orphaned = true;
	watch->fired = false;
}

/* Makes the watches ready for another wait. Returns whether any has seen an event. */
static bool rearm(struct multiplex *multiplex)
{
	bool any = false;

	for (size_t i = 0; i < multiplex->watching; i++) {
		struct watch *watch = &multiplex->watches[i];

		if (!load_relaxed(watch->fired))
			continue;
		/* Before `orphaned` is read, which is set first. Partner: pollable_forget(). */
		watch->fired = false;
		if (unlikely(watch->orphaned))
			watch_duplicate(watch);
		else
			any = true;
	}
	return any;
}

/* With `since` 0, each descriptor is watched from when it was last found drained. */
static bool start_watching(struct multiplex *multiplex, uint64_t since)
{
	struct pollfd entry;

	for (size_t i = 0; i < multiplex->entries; i++) {
		if (!entry_at(multiplex, i, &entry))
			continue;
		struct descriptor *descriptor = descriptor_create(entry.fd);
		struct watch *watch = &multiplex->watches[multiplex->watching];

		if (!descriptor || multiplex->watching == multiplex->capacity ||
		    is_own_descriptor(entry.fd))
			return false;
		watch->kind = WATCH_OBSERVER;
		watch->owns_fd = false;
		watch->events = entry.events & WATCHABLE;
		store_relaxed(watch->fd, entry.fd);
		if (!watch_add(watch, &descriptor->pollable,
			       since ?: load_relaxed(descriptor->drained_at)))
			return false;
		multiplex->watching++;
	}
	return true;
}

/* For a poll of one descriptor, its record. Else NULL. */
static struct descriptor *only_descriptor(const struct multiplex *multiplex, struct pollfd *entry)
{
	return !multiplex->sets && multiplex->entries == 1 && entry_at(multiplex, 0, entry)
		       ? descriptor_peek(entry->fd)
		       : NULL;
}

/* A server that has just read all there was, and now polls for more, need not ask first. */
static bool all_drained(const struct multiplex *multiplex)
{
	struct pollfd entry;
	struct descriptor *descriptor = only_descriptor(multiplex, &entry);

	return descriptor && !(entry.events & (POLLOUT | POLLWRNORM | POLLWRBAND)) &&
	       descriptor->pollable.interest && descriptor_is_drained(descriptor);
}

static bool begin_waiting_alone(const struct multiplex *multiplex)
{
	struct pollfd entry;
	struct descriptor *descriptor = thread_is_solitary(this_thread()) && !multiplex->watching
						? only_descriptor(multiplex, &entry)
						: NULL;

	return descriptor && solitude_begin(&descriptor->pollable, entry.fd);
}

static long block_for_real(struct multiplex *multiplex)
{
	const long *arg = multiplex->call->arg;
	struct timespec left = time_left_until(multiplex->deadline);
	long timeout = multiplex->deadline.ns == NEVER ? 0 : (long)&left;
	struct call call = {SYS_ppoll, {arg[0], arg[1], timeout}};

	if (multiplex->sets)
		call = (struct call){SYS_pselect6, {arg[0], arg[1], arg[2], arg[3], timeout}};
	restore_sets(multiplex);
	return real_call(&call, WILL_BLOCK);
}

static long wait_for_any(struct multiplex *multiplex)
{
	struct task *self = this_task();
	uint64_t since = multiplex->timeout && all_drained(multiplex) ? 0 : before_attempt();
	long result = since ? probe(multiplex) : 0;
	bool interrupted = false;

	if (result || (!multiplex->timeout && !(self->thread.fiber.attention & ATTENTION_SIGNAL))) {
		spend_budget();
		return result;
	}
	if (!multiplex->timeout)
		return signal_interrupts(self) ? (restore_sets(multiplex), -ERESTARTNOHAND) : 0;
	multiplex->deadline = deadline_in(multiplex->timeout);
	for (enum wait_state state = WOKEN; !result && state != TIMED_OUT && !interrupted;) {
		bool alone = begin_waiting_alone(multiplex);

		if (alone || at_home() ||
		    (!multiplex->watching && !start_watching(multiplex, since))) {
			stop_watching(multiplex);
			result = block_for_real(multiplex);
			if (alone)
				solitude_end();
			if (result > -ERESTARTSYS)
				return result;
			result = 0;
			interrupted = signal_interrupts(self);
			continue;
		}
		state = watch_wait(multiplex->watches, multiplex->watching, WAIT_POLL,
				   multiplex->deadline);
		interrupted = state == INTERRUPTED && signal_interrupts(self);
		if (!rearm(multiplex) && state != TIMED_OUT && !interrupted)
			continue;
		restore_sets(multiplex);
		if ((result = probe(multiplex)) == -EBADF)
			result = select_one_by_one(multiplex);
	}
	stop_watching(multiplex);
	if (result || !interrupted)
		return result;
	restore_sets(multiplex);
	return -ERESTARTNOHAND;
}

static long serve_multiplex(struct multiplex *multiplex)
{
	size_t size = multiplex->entries * sizeof(struct watch);
	bool needs_room = multiplex->entries > FEW_WATCHES && multiplex->timeout;
	/* The kernel refuses more entries than the descriptor limit before anything is watched. */
	void *room = !needs_room ? NULL : size <= BUFFER_SIZE ? buffer_take() : pages_map(size);

	multiplex->watches = room ?: multiplex->few;
	multiplex->capacity = room ? multiplex->entries : FEW_WATCHES;
	multiplex->deadline = NO_DEADLINE;
	long result = wait_for_any(multiplex);

	if (room && size <= BUFFER_SIZE)
		buffer_give(room);
	else if (room)
		pages_unmap(room, size);
	return result;
}

static int64_t milliseconds(long given)
{
	return (int)given < 0 ? NEVER : (int)given * MILLISECOND;
}

/* A pinned thread makes its call as it is, but for the mask, which is ours to apply. */
static long call_unchanged(struct call *call, int mask_at)
{
	if (mask_at)
		call->arg[mask_at] = 0;
	return real_call(call, WILL_BLOCK);
}

static void report_time_left(const struct multiplex *multiplex, void *place, bool in_microseconds)
{
	if (!place || multiplex->deadline.ns == NEVER)
		return;
	struct timespec left = time_left_until(multiplex->deadline);

	left.tv_nsec /= in_microseconds ? MICROSECOND : 1;
	user_copy(place, &left, sizeof left);
}

long serve_poll(struct call *call)
{
	if (at_home())
		return call_unchanged(call, 0);
	return serve_multiplex(&(struct multiplex){.call = call,
						   .timeout = milliseconds(call->arg[2]),
						   .entries = (unsigned)call->arg[1]});
}

long serve_ppoll(struct call *call)
{
	struct multiplex multiplex = {.call = call, .entries = (unsigned)call->arg[1]};
	long result = read_time((void *)call->arg[2], &multiplex.timeout)
			      ?: temporary_mask_begin((void *)call->arg[3], call->arg[4]);

	if (result < 0)
		return result;
	if (at_home())
		return temporary_mask_end(call_unchanged(call, 3));
	result = serve_multiplex(&multiplex);
	report_time_left(&multiplex, (void *)call->arg[2], false);
	return temporary_mask_end(result);
}

static long read_select_timeout(const struct call *call, int64_t *ns)
{
	struct timeval time;

	if (call->nr == SYS_pselect6 || !call->arg[4])
		return read_time((void *)call->arg[4], ns);
	if (!user_copy(&time, (void *)call->arg[4], sizeof time))
		return -EFAULT;
	return read_time(&(struct timespec){time.tv_sec + time.tv_usec / 1000000,
					    time.tv_usec % 1000000 * MICROSECOND},
			 ns);
}

static long select_on_large_stack(struct call *call)
{
	uint64_t sets[SETS][SELECT_LIMIT / WORD_BITS];
	struct multiplex multiplex = {
		.call = call, .entries = (unsigned)call->arg[0], .sets = sets};
	long result = read_select_timeout(call, &multiplex.timeout);

	if (result < 0)
		return result;
	multiplex.set_size = (multiplex.entries + WORD_BITS - 1) / WORD_BITS * sizeof(uint64_t);
	for (int set = 0; set < SETS; set++) {
		if (!call->arg[1 + set])
			memset(sets[set], 0, multiplex.set_size);
		else if (!user_copy(sets[set], (void *)call->arg[1 + set], multiplex.set_size))
			return call_unchanged(call,
					      5); /* the kernel may have no need of that much */
	}
	result = serve_multiplex(&multiplex);
	report_time_left(&multiplex, (void *)call->arg[4], call->nr == SYS_select);
	return result;
}

long serve_select(struct call *call)
{
	if (at_home() || (unsigned)call->arg[0] > SELECT_LIMIT)
		return call_unchanged(call, 5);
	return on_large_stack(select_on_large_stack, call);
}

long serve_pselect6(struct call *call)
{
	return temporary_mask_begin_packed((void *)call->arg[5])
		       ?: temporary_mask_end(serve_select(call));
}

struct epoll_call {
	struct operation operation;
	struct call *call;
};

/*
 * A signalfd is ready or not according to who asks, and epoll forgets one that was not. So the
 * poller must not look into the set of a thread with signals of its own. Any signal makes epoll
 * look again, in case it already has.
 */
static void keep_poller_out(int epoll)
{
	struct descriptor *descriptor = descriptor_peek(epoll);

	if (mask_is_mirrored(this_task()) && descriptor && descriptor->pollable.interest &&
	    !this_worker()->confined) {
		descriptor->epoch = NOT_EXCLUSIVE;
		descriptor_closing(epoll);
		worker_kick(this_worker(), this_thread());
	}
}

static long take_events(struct operation *operation, int fd, bool block)
{
	const long *arg = ((struct epoll_call *)operation)->call->arg;
	int64_t ms = -1;

	if (!block)
		return sys(SYS_epoll_wait, fd, arg[1], arg[2], 0) ?: -EAGAIN;
	keep_poller_out(fd);
	if (operation->deadline.ns != NEVER) {
		struct timespec left = time_left_until(operation->deadline);

		ms = min64((timespec_to_ns(&left) + MILLISECOND - 1) / MILLISECOND, INT32_MAX);
	}
	return real_call(&(struct call){SYS_epoll_wait, {fd, arg[1], arg[2], ms}}, WILL_BLOCK);
}

static long wait_for_events(struct call *call, int64_t timeout)
{
	int fd = (int)call->arg[0];
	struct epoll_call pending = {{.attempt = take_events, .fd = fd, .reason = WAIT_EPOLL},
				     call};
	struct operation *operation = &pending.operation;
	uint64_t since = before_attempt();
	long result = take_events(operation, fd, false);

	if (result != -EAGAIN || !timeout) {
		spend_budget();
	} else {
		operation->deadline = deadline_in(timeout);
		operation->may_wait_in_kernel =
			call->nr != SYS_epoll_pwait2; /* it would round up */
		operation->descriptor = descriptor_create(fd);
		result = operation->descriptor ? operation_wait(operation, since)
					       : take_events(operation, fd, true);
	}
	return result == -EAGAIN ? 0 : result == -ERESTARTSYS ? -ERESTARTNOHAND : result;
}

/* epoll_wait, epoll_pwait and epoll_pwait2. */
long serve_epoll_wait(struct call *call)
{
	int64_t timeout = milliseconds(call->arg[3]);
	long error = call->nr == SYS_epoll_pwait2 ? read_time((void *)call->arg[3], &timeout) : 0;

	keep_poller_out((int)call->arg[0]);
	if (!error && call->nr != SYS_epoll_wait)
		error = temporary_mask_begin((void *)call->arg[4], call->arg[5]);
	return error
		       ?: temporary_mask_end(at_home() ? call_unchanged(call, 4)
						       : wait_for_events(call, timeout));
}
