/* A handler that interrupted a read may fork, as crash reporters do. Both processes return from
 * it and restart the read. */
#include "tests/cases/case.h"

static int fds[2];
static pid_t child = -1;
static void handler(int sig)
{
	STORE(child, checked_fork());
}
static void *body(void *arg)
{
	CHECK(get_byte(fds[0]) == 'x');
	if (child == 0)
		_exit(gettid() == getpid() ? 9 : 1);
	return NULL;
}

int main(void)
{
	OK(pipe(fds));
	on_signal(SIGUSR1, handler, SA_RESTART);
	pthread_t thread = spawn(body, 0);
	settle();
	OK(pthread_kill(thread, SIGUSR1));
	AWAIT(LOAD(child) > 0);
	CHECK(write(fds[1], "xx", 2) == 2);
	join(thread);
	CHECK(reap(child) == 9);
}
