/*
 * Event loops: each thread watches many non-blocking sockets, all joined to its partner's, and
 * passes on the tokens that arrive. The parameter is the number of tokens in flight, so one
 * makes a loop that always sleeps, and many make one that seldom does.
 */
#include "tests/bench/wide/wide.h"
#include "tests/bench/wide/transport.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

enum { MOST_SOCKETS = 64, TOKEN = 't', STOP = 's' };

struct loop {
	int count, poller;
	struct pollfd sockets[MOST_SOCKETS];
};

static struct loop *loops;

static void prepare(void)
{
	loops = per_thread(sizeof *loops);
	int count = thread_count > 2 ? 4 : MOST_SOCKETS;
	for (long id = 0; id < thread_count; id += 2) {
		for (int i = 0; i < count; i++) {
			struct endpoint ends[2];
			connect_endpoints(UNIX_STREAM, ends);
			for (int side = 0; side < 2; side++) {
				MUST(fcntl(ends[side].in, F_SETFL, O_NONBLOCK) == 0);
				loops[id + side].sockets[i] =
					(struct pollfd){ends[side].in, POLLIN, 0};
				loops[id + side].count = count;
			}
		}
	}
}

/* These three store the indices of the readable sockets, and return how many there are. */
static int by_poll(struct loop *loop, int *readable)
{
	int found = 0, reported = poll(loop->sockets, loop->count, -1);
	for (int i = 0; i < loop->count; i++)
		if (loop->sockets[i].revents)
			readable[found++] = i;
	MUST(found == reported);
	return found;
}

static int by_select(struct loop *loop, int *readable)
{
	int found = 0, highest = loop->sockets[loop->count - 1].fd;
	MUST(highest < FD_SETSIZE);
	fd_set set;
	FD_ZERO(&set);
	for (int i = 0; i < loop->count; i++)
		FD_SET(loop->sockets[i].fd, &set);
	int reported = select(highest + 1, &set, NULL, NULL, NULL);
	for (int i = 0; i < loop->count; i++)
		if (FD_ISSET(loop->sockets[i].fd, &set))
			readable[found++] = i;
	MUST(found == reported);
	return found;
}

static int by_epoll(struct loop *loop, int *readable)
{
	if (!loop->poller) {
		loop->poller = opened(epoll_create1(0));
		for (int i = 0; i < loop->count; i++)
			MUST(epoll_ctl(loop->poller, EPOLL_CTL_ADD, loop->sockets[i].fd,
				       &(struct epoll_event){EPOLLIN, {.u32 = i}}) == 0);
	}
	struct epoll_event events[MOST_SOCKETS];
	int found = epoll_wait(loop->poller, events, MOST_SOCKETS, -1);
	for (int i = 0; i < found; i++)
		readable[i] = events[i].data.u32;
	return found;
}

static void pass(const struct loop *loop, long index, char token)
{
	MUST(write(loop->sockets[index % loop->count].fd, &token, 1) == 1);
}

static void run_loop(struct runner *self)
{
	int (*wait_for)(struct loop *, int *) = (int (*)(struct loop *, int *))workload->variant;
	struct loop *loop = &loops[self->id];
	for (long i = 0; leads(self) && i < workload->parameter; i++)
		pass(loop, i, TOKEN);
	for (;;) {
		int readable[MOST_SOCKETS], found = wait_for(loop, readable);
		MUST(found > 0);
		for (int i = 0; i < found; i++) {
			char token;
			MUST(read(loop->sockets[readable[i]].fd, &token, 1) == 1);
			if (token == STOP || !running(self)) {
				pass(loop, 0, STOP);
				return;
			}
			MUST(token == TOKEN);
			pass(loop, readable[i] + 1, token);
		}
	}
}

static void poll_nothing_ready(struct runner *self)
{
	MUST(poll(loops[self->id].sockets, 1, 0) == 0);
}

static void read_nothing_ready(struct runner *self)
{
	MUST(read(loops[self->id].sockets[0].fd, &(char){0}, 1) < 0 && errno == EAGAIN);
}

#define LOOP(function, tokens) \
	run_loop, prepare, .variant = (const void *)(function), .parameter = (tokens)

const struct workload loop_workloads[] = {
	{"poll-loop-quiet", USUAL, LOOP(by_poll, 1)},
	{"poll-loop-busy", FEW, LOOP(by_poll, 32)},
	{"select-loop-quiet", USUAL, LOOP(by_select, 1)},
	{"select-loop-busy", FEW, LOOP(by_select, 32)},
	{"epoll-loop-quiet", USUAL, LOOP(by_epoll, 1)},
	{"epoll-loop-busy", FEW, LOOP(by_epoll, 32)},
	{"poll-no-wait", FEW, REPEAT(poll_nothing_ready), .prepare = prepare},
	{"read-eagain", FEW, REPEAT(read_nothing_ready), .prepare = prepare},
	{0},
};
