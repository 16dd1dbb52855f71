/* A handler ends a blocked write that has already sent something with the count so far, even under
 * SA_RESTART. */
#include "tests/cases/case.h"

enum { SIZE = 32 << 20 };
static char data[SIZE];
static int fds[2];
static void handler(int sig)
{
}
static void *writer(void *arg)
{
	ssize_t sent = write(fds[1], data, SIZE);
	OK(close(fds[1]));
	return (void *)sent;
}

int main(void)
{
	on_signal(SIGUSR1, handler, SA_RESTART);
	for (int kind = 0; kind < STREAM_KINDS; kind++) {
		open_stream(kind, fds);
		pthread_t thread = spawn(writer, 0);
		CHECK(poll(&(struct pollfd){fds[0], POLLIN, 0}, 1, -1) == 1);
		sleep_ms(20);
		OK(pthread_kill(thread, SIGUSR1));
		ssize_t sent = (ssize_t)join(thread);
		CHECK(sent > 0 && sent < SIZE && sent == drain(fds[0]));
	}
}
