/* Setting SIG_IGN discards the signal wherever it is pending, and an ignored signal interrupts no
 * wait. */
#include "tests/cases/case.h"

enum { N = 8 };
static pthread_barrier_t barrier;

static void *body(void *arg)
{
	OK(raise(SIGUSR1));
	CHECK(is_pending(SIGUSR1));
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	CHECK(!is_pending(SIGUSR1));
	mask(SIG_UNBLOCK, SIGUSR1);
	OK(usleep(100000));
	pthread_barrier_wait(&barrier);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pthread_barrier_init(&barrier, NULL, N + 1));
	mask(SIG_BLOCK, SIGUSR1);
	spawn_all(threads, N, body);
	pthread_barrier_wait(&barrier);
	OK(kill(getpid(), SIGUSR1));
	on_signal(SIGUSR1, SIG_IGN, 0);
	on_signal(SIGUSR1, SIG_DFL, 0);
	on_signal(SIGUSR2, SIG_IGN, 0);
	pthread_barrier_wait(&barrier);
	sleep_ms(30);
	for (int i = 0; i < N; i++)
		OK(pthread_kill(threads[i], i % 2 ? SIGUSR2 : SIGWINCH));
	pthread_barrier_wait(&barrier);
	join_all(threads, N);
}
