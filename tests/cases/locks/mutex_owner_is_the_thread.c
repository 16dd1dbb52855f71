/* Recursive and error-checking mutexes know their owner after it has blocked and resumed, and
 * never mistake another thread for it. */
#include "tests/cases/case.h"

static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static void *owner;

static void *body(void *id)
{
	for (int round = 0; round < 10; round++) {
		CHECK(pthread_mutex_unlock(&checked) == EPERM);
		OK(pthread_mutex_lock(&recursive));
		OK(pthread_mutex_lock(&checked));
		STORE(owner, id);
		usleep(100);
		OK(pthread_mutex_trylock(&recursive));
		CHECK(pthread_mutex_lock(&checked) == EDEADLK && LOAD(owner) == id);
		OK(pthread_mutex_unlock(&checked));
		OK(pthread_mutex_unlock(&recursive));
		OK(pthread_mutex_unlock(&recursive));
	}
	return NULL;
}

int main(void)
{
	run_all(48, body);
}
