/* After fork only the calling thread exists in the child, where it is the main thread and can
 * start new ones. The parent's blocked threads are not disturbed. */
#include "tests/cases/case.h"

enum { N = 12 };
static int fds[2], stop, ticks, child_fds[2];

static void *ticker(void *arg)
{
	for (int round = 0; !LOAD(stop); round++) {
		ADD(ticks, 1);
		reschedule(round);
	}
	return NULL;
}

static void *reader(void *fd)
{
	return (void *)(long)get_byte((long)fd);
}

static void *forker(void *arg)
{
	pid_t child = checked_fork();
	if (child == 0) {
		pthread_t threads[N];
		int before = LOAD(ticks);
		CHECK(gettid() == getpid());
		OK(pipe(child_fds));
		for (int i = 0; i < N; i++)
			threads[i] = spawn(reader, child_fds[0]);
		put_byte(fds[1], 'p'); /* for a reader in the parent */
		sleep_ms(30);
		for (int i = 0; i < N; i++)
			put_byte(child_fds[1], 'c');
		join_all(threads, N);
		CHECK(LOAD(ticks) == before);
		return NULL; /* the last thread's return ends the child with status 0 */
	}
	OK(reap(child));
	return NULL;
}

int main(void)
{
	pthread_t tickers[N], readers[N];
	OK(pipe(fds));
	spawn_all(tickers, N, ticker);
	for (int i = 0; i < N; i++)
		readers[i] = spawn(reader, fds[0]);
	run_all(N, forker);
	STORE(stop, 1);
	join_all(tickers, N);
	for (int i = 0; i < N; i++)
		CHECK(join(readers[i]) == (void *)'p');
}
