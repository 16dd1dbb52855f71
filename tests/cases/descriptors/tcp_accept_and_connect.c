/* Many threads block in accept on one listener while many others connect. Blocking connect
 * never reports EINPROGRESS, and shutdown on the listener wakes all acceptors. */
#include "tests/cases/case.h"

enum { ACCEPTORS = 24, CLIENTS = 48, ROUNDS = 4 };
static struct sockaddr_in addr, closed_addr;
static int listener, served;

static void *acceptor(void *arg)
{
	int fd;
	while ((fd = accept(listener, NULL, NULL)) >= 0) {
		CHECK(!(fcntl(fd, F_GETFL) & O_NONBLOCK));
		put_byte(fd, get_byte(fd) + 1);
		OK(close(fd));
		ADD(served, 1);
	}
	CHECK(errno == EINVAL);
	return NULL;
}

static void *client(void *arg)
{
	for (int round = 0; round < ROUNDS; round++) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);
		OK(connect(fd, (struct sockaddr *)&addr, sizeof addr));
		put_byte(fd, (long)arg);
		CHECK(get_byte(fd) == (long)arg + 1);
		OK(close(fd));
	}
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	FAILS(connect(fd, (struct sockaddr *)&closed_addr, sizeof closed_addr), ECONNREFUSED);
	return NULL;
}

int main(void)
{
	pthread_t acceptors[ACCEPTORS];
	bind_loopback(SOCK_STREAM, &closed_addr); /* bound, never listening */
	listener = bind_loopback(SOCK_STREAM, &addr);
	OK(listen(listener, 128));
	spawn_all(acceptors, ACCEPTORS, acceptor);
	settle();
	run_all(CLIENTS, client);
	OK(shutdown(listener, SHUT_RDWR));
	join_all(acceptors, ACCEPTORS);
	CHECK(served == CLIENTS * ROUNDS);
}
