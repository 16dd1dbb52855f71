/* A priority-inheritance mutex, whose lock word holds the owner's thread id for the kernel to
 * read, works under contention, with timeouts and with a sleeping owner. */
#include "tests/cases/case.h"

enum { N = 32, ROUNDS = 20 };
static pthread_mutex_t mutex;
static int counter;

static void *impatient(void *arg)
{
	struct timespec soon = after_ms(CLOCK_REALTIME, 20);
	CHECK(pthread_mutex_trylock(&mutex) == EBUSY);
	CHECK(pthread_mutex_timedlock(&mutex, &soon) == ETIMEDOUT);
	return NULL;
}

static void *body(void *arg)
{
	for (int round = 0; round < ROUNDS; round++) {
		OK(pthread_mutex_lock(&mutex));
		int seen = counter;
		if (round % 4 == 0)
			usleep(100);
		counter = seen + 1;
		OK(pthread_mutex_unlock(&mutex));
	}
	return NULL;
}

int main(void)
{
	pthread_mutexattr_t attr;
	OK(pthread_mutexattr_init(&attr));
	OK(pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT));
	OK(pthread_mutex_init(&mutex, &attr));
	OK(pthread_mutex_lock(&mutex));
	run_all(N, impatient);
	OK(pthread_mutex_unlock(&mutex));
	run_all(N, body);
	CHECK(counter == N * ROUNDS);
}
