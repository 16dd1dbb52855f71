/* A signal that ppoll's mask blocks does not end the wait, and is handled as the call returns. */
#include "tests/cases/case.h"

static int fds[2], waiting, calls;
static void handler(int sig)
{
	ADD(calls, 1);
}
static void *body(void *arg)
{
	sigset_t during = only(SIGUSR1);
	STORE(waiting, 1);
	CHECK(ppoll(&(struct pollfd){fds[0], POLLIN, 0}, 1, NULL, &during) == 1);
	CHECK(LOAD(calls) == 1 && !is_blocked(SIGUSR1));
	return NULL;
}

int main(void)
{
	OK(pipe(fds));
	on_signal(SIGUSR1, handler, 0);
	pthread_t thread = spawn(body, 0);
	AWAIT(LOAD(waiting));
	settle();
	OK(pthread_kill(thread, SIGUSR1));
	settle();
	CHECK(LOAD(calls) == 0);
	put_byte(fds[1], 'x');
	join(thread);
}
