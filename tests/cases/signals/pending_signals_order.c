/* Standard signals merge and real-time ones queue. They come out lowest number first, the thread's
 * own before the process's. */
#include "tests/cases/case.h"

static void expect(int sig, int value)
{
	siginfo_t info;
	sigset_t all;
	sigfillset(&all);
	CHECK(sigtimedwait(&all, &info, &(struct timespec){0, 0}) == sig);
	CHECK(sig < 0 ? errno == EAGAIN
		      : info.si_value.sival_int == value && info.si_pid == getpid());
}

static void *body(void *arg)
{
	OK(sigqueue(getpid(), SIGHUP, (union sigval){9}));
	for (int i = 0; i < 3; i++) {
		OK(pthread_sigqueue(pthread_self(), SIGRTMIN + 1, (union sigval){i}));
		OK(pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){i}));
		OK(pthread_sigqueue(pthread_self(), SIGUSR1, (union sigval){i}));
	}

	CHECK(is_pending(SIGHUP) && is_pending(SIGUSR1));
	expect(SIGUSR1, 0);
	for (int i = 0; i < 6; i++)
		expect(SIGRTMIN + i / 3, i % 3);
	expect(SIGHUP, 9);
	expect(-1, 0);
	return NULL;
}

int main(void)
{
	sigset_t all;
	sigfillset(&all);
	OK(pthread_sigmask(SIG_BLOCK, &all, NULL));
	join(spawn(body, 0));
}
