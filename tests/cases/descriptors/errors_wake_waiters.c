/* A reset wakes a blocked reader with ECONNRESET, shutdown wakes one with end of file, and a
 * blocking connect reports its refusal. */
#include "tests/cases/case.h"

static int fds[2];

static void *reader(void *arg)
{
	char byte;
	return (void *)(long)(read(fds[0], &byte, 1) == 0 ? 0 : errno);
}

int main(void)
{
	struct sockaddr_in unheard;
	tcp_pair(fds);
	pthread_t thread = spawn(reader, 0);
	settle();
	OK(setsockopt(fds[1], SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
		      sizeof(struct linger)));
	OK(close(fds[1]));
	CHECK((long)join(thread) == ECONNRESET);

	tcp_pair(fds);
	thread = spawn(reader, 0);
	settle();
	OK(shutdown(fds[0], SHUT_RD));
	CHECK(join(thread) == NULL);

	bind_loopback(SOCK_STREAM, &unheard);
	FAILS(connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&unheard, sizeof unheard),
	      ECONNREFUSED);
}
