/* Threads of two processes take turns through a shared error-checking mutex and condition
 * variable. Wake-ups cross the process boundary, and thread ids do not collide. */
#include "tests/cases/case.h"

enum { N = 12, LAPS = 5 };
static int side;
static struct {
	pthread_mutex_t mutex;
	pthread_cond_t cond;
	int turn;
} * shared;

static void *body(void *arg)
{
	for (int lap = 0; lap < LAPS; lap++) {
		OK(pthread_mutex_lock(&shared->mutex));
		while (shared->turn % (2 * N) != 2 * (long)arg + side)
			OK(pthread_cond_wait(&shared->cond, &shared->mutex));
		usleep(200);
		shared->turn++;
		OK(pthread_cond_broadcast(&shared->cond));
		OK(pthread_mutex_unlock(&shared->mutex));
	}
	return NULL;
}

int main(void)
{
	pthread_mutexattr_t mutex_attr;
	pthread_condattr_t cond_attr;
	shared = shared_memory(sizeof *shared);
	OK(pthread_mutexattr_init(&mutex_attr) || pthread_condattr_init(&cond_attr));
	OK(pthread_mutexattr_settype(&mutex_attr, PTHREAD_MUTEX_ERRORCHECK));
	OK(pthread_mutexattr_setpshared(&mutex_attr, PTHREAD_PROCESS_SHARED));
	OK(pthread_condattr_setpshared(&cond_attr, PTHREAD_PROCESS_SHARED));
	OK(pthread_mutex_init(&shared->mutex, &mutex_attr));
	OK(pthread_cond_init(&shared->cond, &cond_attr));
	pid_t child = checked_fork();
	side = child == 0;
	run_all(N, body);
	if (child) {
		OK(reap(child));
		CHECK(shared->turn == 2 * N * LAPS);
	}
}
