/* SIGIO reaches the main thread that was made a descriptor's owner before any other started.
 * F_SETOWN takes any thread's id, to mean the process. */
#include "tests/cases/case.h"

static int fds[2], handled;

static void count(int sig)
{
	ADD(handled, 1);
}

static void *become_owner(void *arg)
{
	OK(fcntl(fds[0], F_SETOWN, gettid()));
	put_byte(fds[1], 'x');
	AWAIT(LOAD(handled) == 2);
	return NULL;
}

int main(void)
{
	on_signal(SIGIO, count, SA_RESTART);
	open_stream(UNIX_SOCKET, fds);
	OK(fcntl(fds[0], F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}));
	OK(fcntl(fds[0], F_SETFL, O_ASYNC));
	stop_crowd(start_crowd(NULL));
	put_byte(fds[1], 'x');
	AWAIT(LOAD(handled) == 1);
	join(spawn(become_owner, 0));
}
