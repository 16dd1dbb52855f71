/* once, barriers and rwlocks keep their promises when the thread inside them goes to sleep. */
#include "tests/cases/case.h"

enum { N = 64, ROUNDS = 20 };
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t barrier;
static int initialised, serial, readers, writers;

static void initialise(void)
{
	sleep_ms(30);
	initialised++;
}

static void *body(void *arg)
{
	OK(pthread_once(&once, initialise));
	CHECK(initialised == 1);
	OK(pthread_rwlock_rdlock(&lock)); /* all N hold it at once */
	pthread_barrier_wait(&barrier);
	OK(pthread_rwlock_unlock(&lock));
	for (int round = 0; round < ROUNDS; round++) {
		int writes = ((long)arg + round) % 8 == 0;
		OK(writes ? pthread_rwlock_wrlock(&lock) : pthread_rwlock_rdlock(&lock));
		ADD(*(writes ? &writers : &readers), 1);
		usleep(100);
		CHECK(LOAD(writers) == writes && (!writes || LOAD(readers) == 0));
		ADD(*(writes ? &writers : &readers), -1);
		OK(pthread_rwlock_unlock(&lock));
		if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD)
			CHECK(serial++ == round);
	}
	return NULL;
}

int main(void)
{
	OK(pthread_barrier_init(&barrier, NULL, N));
	run_all(N, body);
	CHECK(serial == ROUNDS);
}
