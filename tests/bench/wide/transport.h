/* Connected pairs of descriptors of every kind, on loopback only. */
#pragma once

#include "tests/bench/bench.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum transport { TCP, UDP, UNIX_STREAM, UNIX_DATAGRAM, PIPE, EVENTFD };

struct endpoint {
	int in, out; /* the same, for a socket */
};

/* A run that the descriptor limit rules out is skipped, not failed. */
static inline int opened(int result)
{
	if (result < 0 && errno == EMFILE) {
		fputs("the descriptor limit is too low\n", stderr);
		_Exit(77);
	}
	MUST(result >= 0);
	return result;
}

static inline int bound_socket(int type)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	int fd = opened(socket(AF_INET, type, 0));
	MUST(bind(fd, (struct sockaddr *)&address, sizeof address) == 0);
	MUST(type != SOCK_STREAM || listen(fd, 4096) == 0);
	return fd;
}

static inline int connect_to(int fd, int peer)
{
	struct sockaddr_in address;
	socklen_t size = sizeof address;
	MUST(getsockname(peer, (struct sockaddr *)&address, &size) == 0);
	MUST(connect(fd, (struct sockaddr *)&address, size) == 0);
	return fd;
}

/* Closing with a reset leaves no TIME_WAIT behind to slow the next run. */
static inline int tuned_tcp(int fd)
{
	MUST(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
	MUST(setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)) ==
	     0);
	return fd;
}

static inline void connect_endpoints(enum transport transport, struct endpoint ends[2])
{
	static int listener = -1;
	int in[2], forth[2], back[2];
	switch (transport) {
	case TCP:
		if (listener < 0)
			listener = bound_socket(SOCK_STREAM);
		in[0] = tuned_tcp(connect_to(opened(socket(AF_INET, SOCK_STREAM, 0)), listener));
		in[1] = tuned_tcp(opened(accept(listener, NULL, NULL)));
		break;
	case UDP:
		in[0] = bound_socket(SOCK_DGRAM);
		in[1] = connect_to(bound_socket(SOCK_DGRAM), in[0]);
		connect_to(in[0], in[1]);
		break;
	case PIPE:
		opened(pipe(forth));
		opened(pipe(back));
		ends[0] = (struct endpoint){back[0], forth[1]};
		ends[1] = (struct endpoint){forth[0], back[1]};
		return;
	case EVENTFD:
		ends[0].in = ends[1].out = opened(eventfd(0, 0));
		ends[1].in = ends[0].out = opened(eventfd(0, 0));
		return;
	default:
		opened(socketpair(AF_UNIX, transport == UNIX_STREAM ? SOCK_STREAM : SOCK_DGRAM, 0,
				  in));
	}
	for (int i = 0; i < 2; i++)
		ends[i] = (struct endpoint){in[i], in[i]};
}
