/* Threads that spin on a flag without any system call cannot starve the thread that sets it,
 * even when they have blocked every signal. */
#include "tests/cases/case.h"

enum { N = 24 };
static int spinning, released;

static void *spinner(void *block_signals)
{
	sigset_t all;
	sigfillset(&all);
	if (block_signals)
		OK(pthread_sigmask(SIG_SETMASK, &all, NULL));
	ADD(spinning, 1);
	while (!LOAD(released)) {
	}
	return NULL;
}

static void *releaser(void *arg)
{
	AWAIT(LOAD(spinning) == N);
	STORE(released, 1);
	return NULL;
}

int main(void)
{
	for (long block_signals = 0; block_signals < 2; block_signals++) {
		pthread_t threads[N + 1];
		spinning = released = 0;
		for (int i = 0; i < N; i++)
			threads[i] = spawn(spinner, block_signals);
		threads[N] = spawn(releaser, 0);
		while (!LOAD(released)) {
		}
		join_all(threads, N + 1);
	}
}
