/* Threads here and in a process without the library take turns through a shared condition variable
 * and a robust, priority-inheritance mutex. */
#include "tests/cases/case.h"
#include "tests/cases/locks/shared_locks.h"

enum { N = 4, LAPS = 20 };
static int side;
static struct {
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	int turn;
} * shared;

static void *body(void *arg)
{
	OK(pthread_mutex_lock(&shared->mutex));
	for (int lap = 0; lap < LAPS; lap++) {
		while (shared->turn % (2 * N) != 2 * (long)arg + side)
			OK(pthread_cond_wait(&shared->changed, &shared->mutex));
		shared->turn++;
		OK(pthread_cond_broadcast(&shared->changed));
	}

	OK(pthread_mutex_unlock(&shared->mutex));
	return NULL;
}

int main(int argc, char **argv)
{
	side = argc == 2;
	int fd = side ? 0 : memfd_create("shared", 0);
	shared = map_shared(fd, sizeof *shared);
	if (side) {
		run_all(N, body);
		return 0;
	}

	pthread_condattr_t attr;
	OK(pthread_condattr_init(&attr) ||
	   pthread_condattr_setpshared(&attr, PTHREAD_PROCESS_SHARED));
	OK(pthread_cond_init(&shared->changed, &attr));
	init_shared_mutex(&shared->mutex, ROBUST | INHERIT);
	pid_t native = start_native_self(fd);
	run_all(N, body);
	OK(reap(native));
	CHECK(shared->turn == 2 * N * LAPS);
}
