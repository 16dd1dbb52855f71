/* Threads in sigwaitinfo each receive the signals aimed at them, in order, and between them take
 * each signal queued to the process exactly once. */
#include "tests/cases/case.h"

enum { N = 24, QUEUED = 20 };
static int taken[N];

static void *waiter(void *arg)
{
	sigset_t own = only(SIGRTMIN), shared = only(SIGRTMIN + 1);
	struct timespec brief = {0, 20000000};
	siginfo_t info;
	for (int i = 0; i < QUEUED; i++) {
		CHECK(sigwaitinfo(&own, &info) == SIGRTMIN);
		CHECK(info.si_value.sival_int == (long)arg * 100 + i);
	}
	FAILS(sigtimedwait(&own, &info, &brief), EAGAIN);
	int sig;
	do /* a waiter that loses the race for a shared signal may see EINTR */
		sig = sigwaitinfo(&shared, &info);
	while (sig == -1 && errno == EINTR);
	CHECK(sig == SIGRTMIN + 1 && ADD(taken[info.si_value.sival_int], 1) == 1);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	mask(SIG_BLOCK, SIGRTMIN);
	mask(SIG_BLOCK, SIGRTMIN + 1);
	spawn_all(threads, N, waiter);
	settle();
	for (int i = 0; i < N; i++)
		for (int k = 0; k < QUEUED; k++)
			OK(pthread_sigqueue(threads[i], SIGRTMIN,
					    (union sigval){.sival_int = i * 100 + k}));
	settle();
	for (int i = 0; i < N; i++)
		OK(sigqueue(getpid(), SIGRTMIN + 1, (union sigval){.sival_int = i}));
	join_all(threads, N);
}
