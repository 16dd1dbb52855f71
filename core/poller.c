#include "core/poller.h"

#include <poll.h>

#include "core/park.h"
#include "core/solitude.h"
#include "vdso/clock.h"
#include "vdso/ticks.h"

/* An event's data is one of the first two, or a pollable's address below its generation. */
enum { DATA_WAKE = 1, DATA_SIGNAL, GENERATION_SHIFT = 48 };
enum { EPOLL_FD, WAKE_FD, SIGNAL_FD };
enum {
	ALWAYS_REPORTED = EPOLLERR | EPOLLHUP,
	TROUBLES = ALWAYS_REPORTED | EPOLLRDHUP | EPOLLPRI,
	INPUT = EPOLLIN | EPOLLRDNORM | EPOLLRDBAND | EPOLLRDHUP | EPOLLPRI,
};

_Alignas(CACHE_LINE) _Atomic uint64_t poller_last_look;
_Alignas(CACHE_LINE) _Atomic int poller_fds[POLLER_DESCRIPTORS];
_Atomic bool poller_in_use;

static void (*signal_pending)(void);
static bool lacks_epoll_pwait2;

/* Keeps poller_renumber() waiting until the matching put_fd(). */
static int get_fd(int which)
{
	this_worker()->polling++;
	return poller_fds[which];
}

static void put_fd(void)
{
	struct worker *self = this_worker();

	store_release(self->polling, load_relaxed(self->polling) + 1);
}

static long control(int op, int fd, uint32_t events, uint64_t data)
{
	struct epoll_event event = {events | EPOLLET, {.u64 = data}};
	long result = sys(SYS_epoll_ctl, get_fd(EPOLL_FD), op, fd, &event);

	put_fd();
	return result;
}

long poller_init(const int fds[POLLER_DESCRIPTORS], void (*on_signal)(void))
{
	for (int i = 0; i < POLLER_DESCRIPTORS; i++)
		poller_fds[i] = fds[i];
	signal_pending = on_signal;
	if (poller_is_blind())
		return 0;
	return control(EPOLL_CTL_ADD, fds[WAKE_FD], EPOLLIN, DATA_WAKE)
		       ?: control(EPOLL_CTL_ADD, fds[SIGNAL_FD], EPOLLIN, DATA_SIGNAL);
}

void poller_renumber(int which, int fd)
{
	poller_fds[which] = fd;
	poller_wake();
	for_each_worker (worker) {
		uint32_t seen = worker->polling;

		for (unsigned steps = 0; seen % 2 && worker->polling == seen; back_off(&steps))
			if (steps > 100)
				poller_wake(); /* another worker may have taken the first */
	}
}

void poller_wake(void)
{
	struct worker *poller = scheduler.poller;

	if (poller_is_blind()) {
		if (poller)
			worker_ring(poller);
		return;
	}
	/* Every write is an edge, so the counter is never read. */
	sys(SYS_write, get_fd(WAKE_FD), &(uint64_t){1}, sizeof(uint64_t));
	put_fd();
}

static long wait_precisely(int epoll, struct poll_batch *batch, int64_t ns)
{
	/* The kernel allows itself a thousandth of the time-out as slack. */
	struct timespec timeout = ns_to_timespec(ns > 50 * MILLISECOND ? ns - ns / 128 : ns);

	if (!lacks_epoll_pwait2) {
		long result = sys(SYS_epoll_pwait2, epoll, batch->events, POLL_BATCH, &timeout);

		if (result != -ENOSYS && result != -EPERM)
			return result;
		lacks_epoll_pwait2 = true;
	}
	sys(SYS_ppoll, &((struct pollfd){epoll, POLLIN, 0}), 1, &timeout);
	return sys(SYS_epoll_wait, epoll, batch->events, POLL_BATCH, 0);
}

/* `ns` is 0, NEVER or a time-out. */
static void collect(struct poll_batch *batch, int64_t ns)
{
	int epoll = get_fd(EPOLL_FD);
	long result = ns == 0 || ns == NEVER
			      ? sys(SYS_epoll_wait, epoll, batch->events, POLL_BATCH, ns ? -1 : 0)
			      : wait_precisely(epoll, batch, ns);

	put_fd();
	count(COUNT_POLLS);
	batch->count = (int)max64(result, 0);
}

bool poller_wait(struct poll_batch *batch, int64_t until)
{
	if (poller_is_blind())
		return !worker_sleep((struct deadline){until, TIMER_MONOTONIC});
	collect(batch, until == NEVER ? NEVER : max64(until - time_now(TIMER_MONOTONIC), 0));
	return until != NEVER && time_now(TIMER_MONOTONIC) >= until;
}

static struct watch *watch_of(struct link *link)
{
	return container_of(link, struct watch, link);
}

static void fire(struct watch *watch, bool next)
{
	/* The claim is the fence that pairs with the one in watch_wait(). */
	store_relaxed(watch->fired, true);
	if (thread_claim(watch->thread, WOKEN))
		thread_enqueue(watch->thread, next);
}

static void deliver(struct pollable *pollable, uint32_t events, uint64_t now)
{
	struct link **watches = pollable->watches;

	store_relaxed(pollable->last_event, max64(now, load_relaxed(pollable->last_event)));
	if (events & TROUBLES)
		store_relaxed(pollable->troubles, pollable->troubles | (events & TROUBLES));
	for (int kind = WATCH_READER; kind <= WATCH_WRITER; kind++)
		if (watches[kind] && events & (watch_of(watches[kind])->events | ALWAYS_REPORTED))
			fire(watch_of(watches[kind]), false);
	list_for_each (link, watches[WATCH_OBSERVER])
		if (events & (watch_of(link)->events | ALWAYS_REPORTED))
			fire(watch_of(link), false);
}

static struct pollable *pollable_in(const struct epoll_event *event)
{
	uint64_t data = event->data.u64;

	return data <= DATA_SIGNAL ? NULL : (void *)(data % (UINT64_C(1) << GENERATION_SHIFT));
}

/* Each event leads to a cold record, and that to a cold stack: let the misses overlap. */
static void prefetch_waiters(const struct poll_batch *batch)
{
	for (int i = 0; i < batch->count; i++)
		__builtin_prefetch(pollable_in(&batch->events[i]), 1);
	for (int i = 0; i < batch->count; i++) {
		volatile struct pollable *pollable = pollable_in(&batch->events[i]);

		if (pollable)
			__builtin_prefetch(pollable->watches[WATCH_READER]
						   ?: pollable->watches[WATCH_OBSERVER],
					   1);
	}
}

void poller_dispatch(struct poll_batch *batch)
{
	uint64_t now = ticks_now();

	store_relaxed(poller_last_look, now);
	this_worker()->batch_time = now;
	this_worker()->counters[COUNT_POLL_EVENTS] += batch->count;
	prefetch_waiters(batch);
	for (int i = 0; i < batch->count; i++) {
		uint64_t data = batch->events[i].data.u64;
		struct pollable *pollable = pollable_in(&batch->events[i]);

		if (data == DATA_SIGNAL)
			signal_pending();
		if (!pollable)
			continue;
		lock_take(&pollable->lock, RANK_POLLABLE);
		if (pollable->generation == data >> GENERATION_SHIFT)
			deliver(pollable, batch->events[i].events, now);
		lock_release(&pollable->lock, RANK_POLLABLE);
	}
	this_worker()->batch_time = 0;
}

void poller_check(void)
{
	struct poll_batch batch;

	__asm__("" : "=m"(batch)); /* the kernel fills it, which an analyser cannot see */
	collect(&batch, 0);
	for (int i = 0; i < batch.count; i++)
		if (batch.events[i].data.u64 == DATA_WAKE && scheduler.poller)
			poller_wake(); /* it was meant for the worker that waits */
	poller_dispatch(&batch);
}

static bool register_interest(struct pollable *pollable, int fd, uint32_t events)
{
	uint32_t interest = pollable->interest | events | INPUT;
	uint64_t data = (uintptr_t)pollable | (uint64_t)pollable->generation << GENERATION_SHIFT;

	if (interest == pollable->interest || poller_is_blind())
		return !poller_is_blind();
	long result =
		control(pollable->interest ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, interest, data);

	/* The same file had this number before, and outlived a close that we took for its last. */
	if (result == -EEXIST)
		result = control(EPOLL_CTL_MOD, fd, interest, data);
	if (result == 0)
		pollable->interest = interest;
	if (!load_relaxed(poller_in_use))
		poller_in_use = true;
	return result == 0;
}

static void unregister(struct pollable *pollable)
{
	pollable->generation++;
	pollable->interest = 0;
	store_relaxed(pollable->troubles, 0);
	store_relaxed(pollable->last_event, 0);
}

bool watch_add(struct watch *watch, struct pollable *pollable, uint64_t since)
{
	watch->pollable = pollable;
	watch->thread = this_thread();
	store_relaxed(watch->in_use, false);
	store_relaxed(watch->orphaned, false);
	lock_take(&pollable->lock, RANK_POLLABLE);
	bool registered = register_interest(pollable, load_relaxed(watch->fd), watch->events);

	if (registered) {
		store_relaxed(watch->fired, load_relaxed(pollable->last_event) >= since);
		list_append(&pollable->watches[watch->kind], &watch->link);
	}
	lock_release(&pollable->lock, RANK_POLLABLE);
	return registered;
}

void watch_remove(struct watch *watch)
{
	struct pollable *pollable = watch->pollable;
	struct link **list = &pollable->watches[watch->kind];
	bool passed_on = false;

	lock_take(&pollable->lock, RANK_POLLABLE);
	if (!load_relaxed(watch->orphaned)) {
		bool had_turn = *list == &watch->link && watch->kind != WATCH_OBSERVER;

		list_remove(list, &watch->link);
		passed_on = had_turn && *list;
		if (passed_on)
			fire(watch_of(*list), false);
	}
	lock_release(&pollable->lock, RANK_POLLABLE);
	if (passed_on)
		ask_for_help_if_needed();
}

bool pollable_withdraw(struct pollable *pollable, int fd)
{
	bool watched = false;

	lock_take(&pollable->lock, RANK_POLLABLE);
	for (int kind = 0; kind < WATCH_KINDS; kind++)
		watched |= pollable->watches[kind] != NULL;
	if (!watched && pollable->interest && control(EPOLL_CTL_DEL, fd, 0, 0) == 0)
		unregister(pollable);
	bool withdrawn = !pollable->interest;

	lock_release(&pollable->lock, RANK_POLLABLE);
	return withdrawn;
}

void pollable_wake_reader(struct pollable *pollable)
{
	struct link *volatile *readers = &pollable->watches[WATCH_READER];

	if (!*readers)
		return;
	lock_take(&pollable->lock, RANK_POLLABLE);
	if (*readers)
		fire(watch_of(*readers), true);
	lock_release(&pollable->lock, RANK_POLLABLE);
	ask_for_help_if_needed();
}

enum wait_state watch_wait(struct watch *watches, size_t count, enum wait_reason reason,
			   struct deadline deadline)
{
	struct thread *self = this_thread();

	park_prepare(self, reason, count ? load_relaxed(watches[0].fd) : -1);
	full_fence();
	for (size_t i = 0; i < count; i++) {
		if (load_relaxed(watches[i].fired)) {
			park_cancel(self);
			return WOKEN;
		}
	}
	struct solitude before = solitude_observe();
	enum wait_state state = park(self, deadline);

	solitude_judge(before, state == WOKEN);
	return state;
}

void pollable_forget(struct pollable *pollable, int fd, bool may_stay_open, int (*duplicate)(int))
{
	if (!pollable->interest)
		return;
	lock_take(&pollable->lock, RANK_POLLABLE);
	for (int kind = 0; kind < WATCH_KINDS; kind++) {
		while (pollable->watches[kind]) {
			struct watch *watch = watch_of(pollable->watches[kind]);

			list_remove(&pollable->watches[kind], &watch->link);
			watch->fd = duplicate(fd);
			watch->orphaned = may_stay_open = true;
			for (unsigned steps = 0; watch->in_use;)
				back_off(&steps);
			fire(watch, false);
		}
	}
	if (may_stay_open && !this_worker()->confined)
		control(EPOLL_CTL_DEL, fd, 0, 0);
	unregister(pollable);
	lock_release(&pollable->lock, RANK_POLLABLE);
	ask_for_help_if_needed();
}
