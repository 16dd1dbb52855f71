/* Pairs of threads that wake each other without pause do not starve a sleeper, a reader or a
 * newly created thread. */
#include "tests/cases/case.h"

enum { N = 16 };
static sem_t turn[N];
static int stop, fds[2];

static void *player(void *arg)
{
	long id = (long)arg;
	do {
		OK(sem_wait(&turn[id]));
		OK(sem_post(&turn[id ^ 1]));
	} while (!LOAD(stop));
	OK(sem_post(&turn[id ^ 1]));
	return NULL;
}

static void *late_writer(void *arg)
{
	sleep_ms(5);
	put_byte(fds[1], 'x');
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pipe(fds));
	for (int i = 0; i < N; i++)
		OK(sem_init(&turn[i], 0, i % 2));
	spawn_all(threads, N, player);
	int64_t start = now_ms();
	for (int round = 0; round < 10; round++) {
		pthread_t writer = spawn(late_writer, 0);
		CHECK(get_byte(fds[0]) == 'x');
		join(writer);
	}
	CHECK(now_ms() - start < 8000);
	STORE(stop, 1);
	join_all(threads, N);
}
