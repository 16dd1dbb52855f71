/* A handler may block on a read or a semaphore. Only its thread waits, and the call that it
 * interrupted then restarts. */
#include "tests/cases/case.h"

enum { N = 16 };
static int outer[2], inner[2], entered, left;
static sem_t sem;

static void handler(int sig)
{
	ADD(entered, 1);
	CHECK(get_byte(inner[0]) == 'i');
	OK(sem_wait(&sem));
	CHECK(is_blocked(sig));
	ADD(left, 1);
}

static void *body(void *arg)
{
	CHECK(get_byte(outer[0]) == 'o' && !is_blocked(SIGUSR1));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pipe(outer) || pipe(inner) || sem_init(&sem, 0, 0));
	on_signal(SIGUSR1, handler, SA_RESTART);
	spawn_all(threads, N, body);
	settle();
	for (int i = 0; i < N; i++)
		OK(pthread_kill(threads[i], SIGUSR1));
	AWAIT(LOAD(entered) == N);
	for (int i = 0; i < N; i++) {
		put_byte(inner[1], 'i');
		OK(sem_post(&sem));
	}
	AWAIT(LOAD(left) == N);
	for (int i = 0; i < N; i++)
		put_byte(outer[1], 'o');
	join_all(threads, N);
}
