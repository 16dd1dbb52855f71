/* The process's first cancellation finds threads in condition waits. Only its target leaves, with
 * the mutex held. So does a thread whose handler calls pthread_exit. */
#include "tests/cases/case.h"

enum { TARGET, REFUSES, EXITS, BYSTANDER, THREADS };

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static int waiting, woken, cleaned_up;

static void unlock(void *unused)
{
	(void)unused;
	ADD(cleaned_up, 1);
	OK(pthread_mutex_unlock(&mutex));
}

static void *wait_once(void *role)
{
	if ((long)role == REFUSES)
		OK(pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL));
	OK(pthread_mutex_lock(&mutex));
	pthread_cleanup_push(unlock, NULL);
	ADD(waiting, 1);
	OK(pthread_cond_wait(&cond, &mutex));
	ADD(woken, 1);
	pthread_cleanup_pop(1);

	int type;
	OK(pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type));
	CHECK(type == PTHREAD_CANCEL_DEFERRED);
	return NULL;
}

static void exit_thread(int sig)
{
	(void)sig;
	pthread_exit(&cond);
}

int main(void)
{
	pthread_t threads[THREADS];
	on_signal(SIGUSR1, exit_thread, 0);
	spawn_all(threads, THREADS, wait_once);
	AWAIT(LOAD(waiting) == THREADS);
	settle();

	OK(pthread_kill(threads[EXITS], SIGUSR1));
	CHECK(join(threads[EXITS]) == &cond);
	OK(pthread_cancel(threads[TARGET]) || pthread_cancel(threads[REFUSES]));
	CHECK(join(threads[TARGET]) == PTHREAD_CANCELED);
	settle();
	CHECK(LOAD(cleaned_up) == 2 && LOAD(woken) == 0);

	OK(pthread_cond_signal(&cond));
	AWAIT(LOAD(woken) == 1);
	OK(pthread_cond_signal(&cond));
	CHECK(join(threads[REFUSES]) == NULL && join(threads[BYSTANDER]) == NULL);
	OK(pthread_mutex_destroy(&mutex) || pthread_cond_destroy(&cond));
	return 0;
}
