/* When a thread exits holding a robust mutex, the next waiter gets EOWNERDEAD. */
#include "tests/cases/case.h"

enum { N = 32 };
static pthread_mutex_t mutex;
static int owners;

static void *dies_holding(void *arg)
{
	int result = pthread_mutex_lock(&mutex);
	CHECK(result == (owners++ ? EOWNERDEAD : 0));
	if (result)
		OK(pthread_mutex_consistent(&mutex));
	sleep_ms(2);
	return NULL;
}

int main(void)
{
	pthread_mutexattr_t attr;
	OK(pthread_mutexattr_init(&attr));
	OK(pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST));
	OK(pthread_mutex_init(&mutex, &attr));
	run_all(N, dies_holding);
	CHECK(pthread_mutex_trylock(&mutex) == EOWNERDEAD && owners == N);
}
