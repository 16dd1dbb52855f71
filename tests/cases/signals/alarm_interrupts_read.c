/* The old time-out idiom: SIGALRM breaks the read of the one thread that does not block it. */
#include "tests/cases/case.h"
#include <sys/time.h>

static __thread volatile int calls;
static void handler(int sig)
{
	calls++;
}
static void *body(void *kind)
{
	int fds[2];
	char byte;
	open_stream((long)kind, fds);
	mask(SIG_UNBLOCK, SIGALRM);
	OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL));
	FAILS(read(fds[0], &byte, 1), EINTR);
	CHECK(calls >= 1);
	return NULL;
}

int main(void)
{
	on_signal(SIGALRM, handler, 0);
	mask(SIG_BLOCK, SIGALRM);
	struct crowd *crowd = start_crowd(NULL);
	for (int kind = 0; kind < STREAM_KINDS; kind++)
		join(spawn(body, kind));
	stop_crowd(crowd);
}
