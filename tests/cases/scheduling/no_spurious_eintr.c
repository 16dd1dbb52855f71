/* A program that receives no signals never sees EINTR, a short sleep or a stray handler call,
 * however busy its threads keep the scheduler. */
#include "tests/cases/case.h"
#include <sys/epoll.h>

static void stray(int sig)
{
	CHECK(!"a signal nobody sent");
}

static void *body(void *arg)
{
	struct timespec brief = {0, 2000000};
	struct epoll_event event;
	sigset_t set = only(SIGUSR1);
	int epoll = epoll_create1(0);
	for (int round = 0; round < 20; round++) {
		burn_ms(round % 5 ? 1 : 12);
		int64_t start = now_ms();
		switch ((round + (long)arg) % 5) {
		case 0:
			OK(nanosleep(&brief, NULL));
			break;
		case 1:
			OK(poll(NULL, 0, 2));
			break;
		case 2:
			OK(pselect(0, NULL, NULL, NULL, &brief, NULL));
			break;
		case 3:
			OK(epoll_wait(epoll, &event, 1, 2));
			break;
		case 4:
			FAILS(sigtimedwait(&set, NULL, &brief), EAGAIN);
			break;
		}
		CHECK(now_ms() - start >= 2);
	}
	return NULL;
}

int main(void)
{
	for (int sig = 1; sig <= SIGRTMAX; sig++)
		if (sig != SIGKILL && sig != SIGSTOP && (sig < 32 || sig >= SIGRTMIN))
			on_signal(sig, stray, 0);
	run_all(16, body);
}
