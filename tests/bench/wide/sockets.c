/* Blocking I/O between pairs of threads, by each transport and each family of calls. */
#include "tests/bench/wide/wide.h"
#include "tests/bench/wide/transport.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum { SMALL = 64, DATAGRAM = 16384, LARGE = 262144, STOP = -2 };
enum calls { READ, RECV, RECVMSG, READV, WAITALL, TIMEOUT, POLL, SELECT, EPOLL };

struct exchange {
	enum transport transport;
	size_t size;
	enum calls calls;
	bool one_way;
	bool other_process; /* the partner's replies come from outside this process */
};

static struct exchange how;
static struct endpoint *ends;
static char *messages; /* touched beforehand, as page faults are not the subject */
static __thread int poller;

static void await_input(int fd)
{
	fd_set set;
	if (how.calls == POLL) {
		MUST(poll(&(struct pollfd){fd, POLLIN, 0}, 1, 60000) == 1);
	} else if (how.calls == EPOLL) {
		MUST(epoll_wait(poller, &(struct epoll_event){0}, 1, -1) == 1);
	} else if (how.calls == SELECT) {
		MUST(fd < FD_SETSIZE);
		FD_ZERO(&set);
		FD_SET(fd, &set);
		MUST(select(fd + 1, &set, NULL, NULL, NULL) == 1);
	}
}

static ssize_t transfer(int fd, char *bytes, size_t size, bool out)
{
	struct iovec halves[] = {{bytes, size / 2}, {bytes + size / 2, size - size / 2}};
	struct msghdr header = {.msg_iov = halves, .msg_iovlen = 2};
	switch (how.calls) {
	case RECV:
	case WAITALL:
		return out ? send(fd, bytes, size, MSG_NOSIGNAL)
			   : recv(fd, bytes, size, how.calls == WAITALL ? MSG_WAITALL : 0);
	case RECVMSG:
		return out ? sendmsg(fd, &header, 0) : recvmsg(fd, &header, 0);
	case READV:
		return out ? writev(fd, halves, 2) : readv(fd, halves, 2);
	default:
		return out ? write(fd, bytes, size) : read(fd, bytes, size);
	}
}

/* A message starts and ends with its number. */
static void put(long id, long *message, long number)
{
	message[0] = message[how.size / sizeof *message - 1] = number;
	MUST(transfer(ends[id].out, (char *)message, how.size, true) == (ssize_t)how.size);
}

static long get(long id, long *message)
{
	for (size_t have = 0; have < how.size;) {
		await_input(ends[id].in);
		ssize_t got = transfer(ends[id].in, (char *)message + have, how.size - have, false);
		MUST(got > 0);
		have += got;
	}
	MUST(message[0] == message[how.size / sizeof *message - 1]);
	return message[0];
}

static void converse(struct runner *self)
{
	long id = self->id, *message = (long *)(messages + id * how.size);
	if (how.calls == EPOLL) {
		poller = opened(epoll_create1(0));
		MUST(epoll_ctl(poller, EPOLL_CTL_ADD, ends[id].in,
			       &(struct epoll_event){.events = EPOLLIN}) == 0);
	}
	if (leads(self)) {
		while (running(self)) {
			put(id, message, self->laps);
			MUST(how.one_way || get(id, message) == self->laps + 1);
		}
		put(id, message, STOP);
	} else {
		for (long expected = 1, number; (number = get(id, message)) != STOP; expected++) {
			MUST(number == expected);
			if (!how.one_way)
				put(id, message, number + 1);
		}
	}
}

static void *converse_in_child(void *runner)
{
	converse(runner);
	return NULL;
}

static void fork_partners(void)
{
	pid_t child = fork();
	MUST(child >= 0);
	if (child)
		return;
	for (long i = 1; i < thread_count; i += 2) {
		close(ends[i - 1].in);
		runners[i].id = i;
		MUST(pthread_create(&runners[i].thread, NULL, converse_in_child, &runners[i]) == 0);
	}
	for (long i = 1; i < thread_count; i += 2)
		pthread_join(runners[i].thread, NULL);
	_exit(0);
}

static void prepare(void)
{
	how = *(const struct exchange *)workload->variant;
	ends = per_thread(sizeof *ends);
	messages = per_thread(how.size);
	for (long i = 0; i < thread_count; i += 2)
		connect_endpoints(how.transport, &ends[i]);
	struct timeval minute = {60, 0};
	for (long i = 0; how.calls == TIMEOUT && i < thread_count; i++)
		MUST(setsockopt(ends[i].in, SOL_SOCKET, SO_RCVTIMEO, &minute, sizeof minute) == 0);
	if (how.other_process)
		fork_partners();
}

static void exchange(struct runner *self)
{
	if (leads(self) || !how.other_process)
		converse(self);
}

static void verify(long laps)
{
	int status;
	MUST(!how.other_process || (wait(&status) > 0 && status == 0));
}

static int listener;

static void start_listening(void)
{
	listener = bound_socket(SOCK_STREAM);
}

/* Leaders connect and the others accept; each leader's last connection stops one acceptor. */
static void connect_or_accept(struct runner *self)
{
	for (bool more = true; more;) {
		int fd;
		if (leads(self)) {
			bool echo;
			more = running(self);
			fd = tuned_tcp(
				connect_to(opened(socket(AF_INET, SOCK_STREAM, 0)), listener));
			MUST(write(fd, &more, 1) == 1 && read(fd, &echo, 1) == 1 && echo == more);
		} else {
			fd = opened(accept(listener, NULL, NULL));
			MUST(read(fd, &more, 1) == 1 && write(fd, &more, 1) == 1);
			MUST(read(fd, &(char){0}, 1) <= 0);
		}
		close(fd);
	}
}

#define EXCHANGE(...) \
	exchange, prepare, verify, .variant = &(const struct exchange) \
	{ \
		__VA_ARGS__ \
	}

const struct workload socket_workloads[] = {
	{"tcp-small", USUAL | CROWD, EXCHANGE(TCP, .size = SMALL)},
	{"tcp-large", USUAL, EXCHANGE(TCP, .size = LARGE)},
	{"tcp-stream", USUAL, EXCHANGE(TCP, DATAGRAM, .one_way = true)},
	{"tcp-recv", USUAL, EXCHANGE(TCP, SMALL, .calls = RECV)},
	{"tcp-recvmsg", USUAL, EXCHANGE(TCP, SMALL, .calls = RECVMSG)},
	{"tcp-readv", USUAL, EXCHANGE(TCP, SMALL, .calls = READV)},
	{"tcp-waitall", FEW, EXCHANGE(TCP, LARGE, .calls = WAITALL)},
	{"tcp-rcvtimeo", USUAL, EXCHANGE(TCP, SMALL, .calls = TIMEOUT)},
	{"tcp-poll", USUAL | CROWD, EXCHANGE(TCP, SMALL, .calls = POLL)},
	{"tcp-select", USUAL, EXCHANGE(TCP, SMALL, .calls = SELECT)},
	{"tcp-epoll", USUAL, EXCHANGE(TCP, SMALL, .calls = EPOLL)},
	{"tcp-other-process", USUAL, EXCHANGE(TCP, SMALL, .other_process = true)},
	{"tcp-connect", USUAL, connect_or_accept, .prepare = start_listening},
	{"udp-small", USUAL, EXCHANGE(UDP, SMALL, .calls = RECV)},
	{"udp-large", USUAL, EXCHANGE(UDP, DATAGRAM, .calls = RECV)},
	{"unix-small", USUAL | CROWD, EXCHANGE(UNIX_STREAM, .size = SMALL)},
	{"unix-large", USUAL, EXCHANGE(UNIX_STREAM, .size = LARGE)},
	{"unix-stream", USUAL, EXCHANGE(UNIX_STREAM, SMALL, .one_way = true)},
	{"unix-datagram", USUAL, EXCHANGE(UNIX_DATAGRAM, SMALL, .calls = RECV)},
	{"unix-other-process", USUAL, EXCHANGE(UNIX_STREAM, SMALL, .other_process = true)},
	{"pipe-small", USUAL, EXCHANGE(PIPE, .size = SMALL)},
	{"pipe-large", USUAL, EXCHANGE(PIPE, .size = LARGE)},
	{"pipe-stream", USUAL, EXCHANGE(PIPE, 4096, .one_way = true)},
	{"eventfd", USUAL, EXCHANGE(EVENTFD, .size = sizeof(long))},
	{0},
};
