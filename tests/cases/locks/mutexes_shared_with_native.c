/* Plain, robust and priority-inheritance mutexes exclude the threads of a process that runs without
 * the library, and the other way round. */
#include "tests/cases/case.h"
#include "tests/cases/locks/shared_locks.h"

enum { N = 8, ROUNDS = 40 };
static struct {
	pthread_barrier_t start;
	pthread_mutex_t mutexes[MUTEX_KINDS];
	int counts[MUTEX_KINDS];
} * shared;

static void *body(void *arg)
{
	int kind = (long)arg % MUTEX_KINDS;
	pthread_barrier_wait(&shared->start);
	for (int round = 0; round < ROUNDS; round++) {
		OK(pthread_mutex_lock(&shared->mutexes[kind]));
		int count = LOAD(shared->counts[kind]);
		reschedule(round);
		STORE(shared->counts[kind], count + 1);
		OK(pthread_mutex_unlock(&shared->mutexes[kind]));
	}

	return NULL;
}

int main(int argc, char **argv)
{
	int fd = argc == 2 ? 0 : memfd_create("shared", 0);
	shared = map_shared(fd, sizeof *shared);
	if (argc == 2) {
		run_all(N, body);
		return 0;
	}

	pthread_barrierattr_t attr;
	OK(pthread_barrierattr_init(&attr) ||
	   pthread_barrierattr_setpshared(&attr, PTHREAD_PROCESS_SHARED));
	OK(pthread_barrier_init(&shared->start, &attr, 2 * N));
	for (int kind = 0; kind < MUTEX_KINDS; kind++)
		init_shared_mutex(&shared->mutexes[kind], kind);
	pid_t native = start_native_self(fd);
	run_all(N, body);
	OK(reap(native));
	for (int kind = 0; kind < MUTEX_KINDS; kind++)
		CHECK(shared->counts[kind] == 2 * N / MUTEX_KINDS * ROUNDS);
}
