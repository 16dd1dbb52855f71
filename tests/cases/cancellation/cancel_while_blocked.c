/* Cancelling a thread blocked at a cancellation point runs its cleanup handler, with the mutex
 * held again after a condition wait. A cancelled read consumes nothing. */
#include "tests/cases/case.h"

enum { CALLS = 7, N = 4 * CALLS };
static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static int fds[2], listener, cleaned;
static sem_t sem;

static void cleanup(void *call)
{
	CHECK(pthread_mutex_unlock(&mutex) == (call == 0 ? 0 : EPERM));
	sleep_ms(1);
	ADD(cleaned, 1);
}

static void *body(void *arg)
{
	long call = (long)arg % CALLS;
	struct pollfd wanted = {fds[0], POLLIN};
	pthread_cleanup_push(cleanup, (void *)call);
	switch (call) {
	case 0:
		for (pthread_mutex_lock(&mutex);;)
			pthread_cond_wait(&cond, &mutex);
	case 1:
		get_byte(fds[0]);
		break;
	case 2:
		sem_wait(&sem);
		break;
	case 3:
		sleep(100);
		break;
	case 4:
		poll(&wanted, 1, -1);
		break;
	case 5:
		accept(listener, NULL, NULL);
		break;
	case 6:
		pause();
		break;
	}
	pthread_cleanup_pop(0);
	return NULL;
}

int main(void)
{
	struct sockaddr_in addr;
	OK(pipe(fds) || sem_init(&sem, 0, 0));
	OK(listen(listener = bind_loopback(SOCK_STREAM, &addr), 1));
	for (int round = 1; round <= 2; round++) {
		pthread_t threads[N];
		spawn_all(threads, N, body);
		if (round == 1) /* the second time, cancellation races with thread start */
			settle();
		for (int i = 0; i < N; i++)
			OK(pthread_cancel(threads[i]));
		for (int i = 0; i < N; i++)
			CHECK(join(threads[i]) == PTHREAD_CANCELED);
		CHECK(cleaned == round * N);
	}
	put_byte(fds[1], 'x');
	CHECK(get_byte(fds[0]) == 'x');
}
