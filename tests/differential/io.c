/*
 * Steps that move bytes between threads. Descriptors are opened and closed all the time, so that
 * their numbers are reused for other kinds of file while other threads wait.
 */
#include "tests/differential/program.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

enum kind { PIPE, UNIX, TCP, KINDS };
enum { LARGEST = 300000 };

static void connect_on_loopback(int fds[2])
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	socklen_t size = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	/* Thousands of runs would otherwise leave every port in TIME_WAIT. */
	address.sin_addr.s_addr += htonl((getpid() & 0xffff) << 8);
	MUST(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
	MUST(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
	MUST((fds[1] = socket(AF_INET, SOCK_STREAM, 0)) >= 0);
	MUST(connect(fds[1], (struct sockaddr *)&address, size) == 0);
	MUST((fds[0] = accept(listener, NULL, NULL)) >= 0 && close(listener) == 0);
}

/* Returns this player's end: role 0 reads, and role 1 writes. */
static int open_channel(enum kind kind)
{
	int *fds = self->step->fds;
	if (self->role == 1) {
		await_cue();
		return fds[1];
	}
	if (kind == TCP)
		connect_on_loopback(fds);
	else
		MUST((kind == PIPE ? pipe(fds) : socketpair(AF_UNIX, SOCK_STREAM, 0, fds)) == 0);
	cue_partner();
	return fds[0];
}

/* Moves to another number, which must behave as the old one did. */
static int renumber(int fd)
{
	int other = eventfd(0, 0);
	MUST(dup2(fd, other) == other && close(fd) == 0);
	return other;
}

static void await_ready(int fd, short event, long means)
{
	fd_set set;
	FD_ZERO(&set);
	FD_SET(fd, &set);
	if (means == 0) {
		MUST(UNINTERRUPTED(poll(&(struct pollfd){fd, event, 0}, 1, -1)) == 1);
	} else if (means == 1) {
		MUST(UNINTERRUPTED(select(fd + 1, event == POLLIN ? &set : NULL,
					  event == POLLIN ? NULL : &set, NULL, NULL)) == 1);
	} else {
		int poller = epoll_create1(0);
		struct epoll_event wanted = {event, {.fd = fd}}, got;
		MUST(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &wanted) == 0);
		MUST(UNINTERRUPTED(epoll_wait(poller, &got, 1, 60000)) == 1 && got.data.fd == fd);
		MUST(close(poller) == 0);
	}
}

static ssize_t move_bytes(int fd, char *bytes, size_t size, long calls)
{
	struct iovec parts[] = {{bytes, size / 3}, {bytes + size / 3, size - size / 3}};
	struct msghdr header = {.msg_iov = parts, .msg_iovlen = 2};
	bool out = self->role;
	switch (calls) {
	case 0:
		return out ? write(fd, bytes, size) : read(fd, bytes, size);
	case 1:
		return out ? writev(fd, parts, 2) : readv(fd, parts, 2);
	case 2:
		return out ? send(fd, bytes, size, 0) : recv(fd, bytes, size, MSG_WAITALL);
	default:
		return out ? sendmsg(fd, &header, 0) : recvmsg(fd, &header, 0);
	}
}

static char byte_at(size_t offset)
{
	return (char)(self->step->seed + offset + offset / 251);
}

/* Whims are drawn once for each piece, because the number of calls depends on the schedule. */
static void move_piece(int fd, enum kind kind, bool blocking, char *bytes, size_t size)
{
	long calls = whim(kind == PIPE ? 2 : 4), means = whim(blocking ? 8 : 3);
	short event = self->role ? POLLOUT : POLLIN;
	if (blocking && means < 3)
		await_ready(fd, event, means);
	while (size) {
		long handlers_before = handlers_run;
		ssize_t moved = move_bytes(fd, bytes, size, calls);
		if (moved < 0 && !blocking && errno == EAGAIN) {
			await_ready(fd, event, means);
			continue;
		}
		MUST(moved > 0);
		if (blocking && (self->role || calls == 2))
			MUST((size_t)moved == size || handlers_run != handlers_before);
		bytes += moved;
		size -= moved;
	}
}

static void stream(void)
{
	enum kind kind = choose(KINDS);
	size_t size = 1 + choose(choose(6) ? 2000 : LARGEST);
	int fd = open_channel(kind);
	bool blocking = whim(3);
	MUST(blocking || fcntl(fd, F_SETFL, O_NONBLOCK) == 0);
	char *bytes = calloc(1, size);
	MUST(bytes);
	for (size_t i = 0; self->role && i < size; i++)
		bytes[i] = byte_at(i);
	for (size_t done = 0, piece; done < size; done += piece) {
		piece = whim(3) ? 1 + (size_t)whim(size - done) : size - done;
		dawdle();
		move_piece(fd, kind, blocking, bytes + done, piece);
		if (whim(8) == 0)
			fd = renumber(fd);
	}
	for (size_t i = 0; i < size; i++)
		MUST(bytes[i] == byte_at(i));
	record(fcntl(fd, F_GETFL));
	if (self->role == 0) {
		if (!blocking)
			await_ready(fd, POLLIN, whim(3));
		MUST(read(fd, bytes, 1) == 0);
	}
	MUST(close(fd) == 0);
	free(bytes);
}

static void echo_datagrams(void)
{
	int *fds = self->step->fds, type = choose(2) ? SOCK_DGRAM : SOCK_SEQPACKET;
	if (self->role == 0)
		MUST(socketpair(AF_UNIX, type, 0, fds) == 0);
	meet_partner();
	char bytes[512] = {0};
	for (long i = 0, count = 1 + choose(12); i < count; i++) {
		ssize_t size = 1 + choose(sizeof bytes);
		if (choose(2) == self->role) {
			bytes[0] = (char)i;
			MUST(write(fds[self->role], bytes, size) == size);
		} else {
			MUST(read(fds[self->role], bytes, sizeof bytes) == size && bytes[0] == i);
		}
		dawdle();
	}
	meet_partner();
	MUST(close(fds[self->role]) == 0);
}

/* SIGPIPE is blocked everywhere, so it must be left pending for the writer. */
static void break_pipe(void)
{
	static const char bytes[30000];
	int fd = open_channel(choose(2) ? PIPE : UNIX);
	dawdle();
	if (self->role == 1) {
		sigset_t set;
		sigemptyset(&set);
		sigaddset(&set, SIGPIPE);
		while (write(fd, bytes, sizeof bytes) > 0)
			continue;
		MUST(errno == EPIPE || errno == ECONNRESET);
		MUST(write(fd, bytes, 1) < 0 && errno == EPIPE);
		MUST(sigtimedwait(&set, NULL, &(struct timespec){0, 0}) == SIGPIPE);
	}
	MUST(close(fd) == 0);
}

static void find_nothing(void)
{
	int fds[2];
	char byte;
	struct timespec brief = {0, choose(300) * MICROSECOND};
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, fds) == 0);
	MUST(recv(fds[0], &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN);
	MUST(UNINTERRUPTED(ppoll(&(struct pollfd){fds[0], POLLIN, 0}, 1, &brief, NULL)) == 0);
	if (choose(8) == 0) {
		struct timeval limit = {0, 1000};
		MUST(setsockopt(fds[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
		MUST(UNINTERRUPTED(read(fds[0], &byte, 1)) < 0 && errno == EAGAIN);
	}
	MUST(shutdown(fds[1], SHUT_WR) == 0 && read(fds[0], &byte, 1) == 0);
	MUST(close(fds[0]) == 0 && close(fds[1]) == 0);
}

/* Many readers on one descriptor: the last to arrive supplies a unit for each. */
static void share_eventfd(void)
{
	struct step *step = self->step;
	uint64_t units = actor_count;
	if (self->role == 0)
		MUST((step->fds[0] = eventfd(0, EFD_SEMAPHORE)) >= 0);
	else
		MUST(sem_wait(&step->cues[0]) == 0);
	MUST(sem_post(&step->cues[0]) == 0);
	if (++step->value == actor_count)
		MUST(write(step->fds[0], &units, sizeof units) == sizeof units);
	MUST(read(step->fds[0], &units, sizeof units) == sizeof units && units == 1);
	if (++step->value == 2L * actor_count)
		MUST(close(step->fds[0]) == 0);
}

static void read_timer(void)
{
	uint64_t expiries;
	struct itimerspec once = {.it_value = {0, 1 + choose(300) * MICROSECOND}};
	int fd = timerfd_create(CLOCK_MONOTONIC, 0);
	MUST(timerfd_settime(fd, 0, &once, NULL) == 0);
	MUST(read(fd, &expiries, sizeof expiries) == sizeof expiries && close(fd) == 0);
	record(expiries);
}

static void use_file(void)
{
	uint64_t word = self->plot;
	off_t offset = choose(20000);
	int fd = memfd_create("step", 0);
	MUST(pwrite(fd, &word, sizeof word, offset) == sizeof word);
	dawdle();
	record(lseek(fd, offset + choose(12), SEEK_SET));
	record(read(fd, &word, sizeof word));
	record(word);
	MUST(close(fd) == 0);
}

const struct operation io_operations[] = {
	{"stream", PAIR, 14, stream},
	{"datagrams", PAIR, 6, echo_datagrams},
	{"broken-pipe", PAIR, 4, break_pipe},
	{"no-input", SOLO, 4, find_nothing},
	{"eventfd", EVERYONE, 2, share_eventfd},
	{"timerfd", SOLO, 4, read_timer},
	{"file", SOLO, 4, use_file},
	{0},
};
