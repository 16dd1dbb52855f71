/*
 * Linked into legacy_server for the soak, to give it what it lacks: a signal handler, and threads
 * that make no calls. Each SIGRTMIN is acknowledged with a byte on standard output, so that a lost
 * or doubled one shows. Each SIGUSR1 sets one thread computing for some tens of milliseconds.
 */
#include "tests/bench/bench.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum { HOGS = 4, HOG_STEPS = 50000000 };

static sem_t bursts;

static void on_signal(int number)
{
	int saved = errno;
	MUST(number == SIGUSR1 ? sem_post(&bursts) == 0 : write(STDOUT_FILENO, ".", 1) == 1);
	errno = saved;
}

static void *hog(void *argument)
{
	for (;;) {
		MUST(sem_wait(&bursts) == 0);
		double sum = 0;
		for (long i = 0; i < HOG_STEPS; i++)
			__asm__ volatile("addsd %1, %0" : "+x"(sum) : "x"(1.0));
		MUST(sum == HOG_STEPS);
	}
	return argument;
}

static __attribute__((constructor)) void agitate(void)
{
	struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
	sem_init(&bursts, 0, 0);
	MUST(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGRTMIN, &action, NULL) == 0);
	for (int i = 0; i < HOGS; i++)
		MUST(pthread_create(&(pthread_t){0}, NULL, hog, NULL) == 0);
}
