/* When a process is killed, the shared robust mutexes held by each of its threads are released
 * with EOWNERDEAD. No code of the dying process gets to run. */
#include "tests/cases/case.h"

enum { N = 16 };
static struct {
	pthread_mutex_t mutex[N];
	int held;
} * shared;

static void *holder(void *arg)
{
	OK(pthread_mutex_lock(&shared->mutex[(long)arg]));
	ADD(shared->held, 1);
	sleep(20);
	return NULL;
}

int main(void)
{
	pthread_mutexattr_t attr;
	shared = shared_memory(sizeof *shared);
	OK(pthread_mutexattr_init(&attr));
	OK(pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST));
	OK(pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED));
	for (int i = 0; i < N; i++)
		OK(pthread_mutex_init(&shared->mutex[i], &attr));
	pid_t child = checked_fork();
	if (child == 0) {
		run_all(N, holder);
		_exit(1);
	}
	AWAIT(LOAD(shared->held) == N);
	OK(kill(child, SIGKILL));
	CHECK(reap(child) == -SIGKILL);
	for (int i = 0; i < N; i++)
		CHECK(pthread_mutex_trylock(&shared->mutex[i]) == EOWNERDEAD);
}
