/* Posts that race with expiring waits are each taken exactly once. */
#include "tests/cases/case.h"

enum { N = 16, POSTS = 3000 };
static sem_t sem;
static int taken;

static void *body(void *arg)
{
	while (LOAD(taken) < POSTS) {
		struct timespec deadline = after_ms(CLOCK_MONOTONIC, (long)arg % 2);
		if (sem_clockwait(&sem, CLOCK_MONOTONIC, &deadline) == 0)
			ADD(taken, 1);
		else
			CHECK(errno == ETIMEDOUT);
	}

	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(sem_init(&sem, 0, 0));
	spawn_all(threads, N, body);
	for (int i = 0; i < POSTS; i++) {
		OK(sem_post(&sem));
		if (i % 200 == 0)
			usleep(1000);
	}

	join_all(threads, N);
	CHECK(taken == POSTS);
	FAILS(sem_trywait(&sem), EAGAIN);
}
