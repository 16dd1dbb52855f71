/* ppoll, pselect, epoll_pwait and sigsuspend unblock a signal for the wait alone, whether it was
 * already pending or comes later. The handler runs under the wait's mask. */
#include "tests/cases/case.h"
#include <sys/epoll.h>

enum { N = 16 };
static __thread volatile int calls;

static void handler(int sig)
{
	CHECK(!is_blocked(SIGUSR2));
	calls++;
}

static void *body(void *arg)
{
	struct epoll_event event;
	sigset_t none;
	sigemptyset(&none);
	if ((long)arg < N / 2)
		OK(raise(SIGUSR1));
	switch ((long)arg % 4) {
	case 0:
		FAILS(ppoll(NULL, 0, NULL, &none), EINTR);
		break;
	case 1:
		FAILS(pselect(0, NULL, NULL, NULL, NULL, &none), EINTR);
		break;
	case 2:
		FAILS(epoll_pwait(epoll_create1(0), &event, 1, -1, &none), EINTR);
		break;
	case 3:
		FAILS(sigsuspend(&none), EINTR);
		break;
	}

	CHECK(calls == 1 && is_blocked(SIGUSR1) && is_blocked(SIGUSR2));
	OK(ppoll(NULL, 0, &(struct timespec){0, 1000000}, &none));
	CHECK(is_blocked(SIGUSR1));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	on_signal(SIGUSR1, handler, SA_RESTART);
	mask(SIG_BLOCK, SIGUSR1);
	mask(SIG_BLOCK, SIGUSR2);
	spawn_all(threads, N, body);
	settle();
	for (int i = N / 2; i < N; i++)
		OK(pthread_kill(threads[i], SIGUSR1));
	join_all(threads, N);
}
