/* While a vfork child runs, it shares memory and only the thread that made it waits. */
#include "tests/cases/case.h"

enum { N = 8 };
static int fds[2], started;

static void *body(void *arg)
{
	volatile int child_ran = 0;
	pid_t child = vfork();
	if (child == 0) {
		ADD(started, 1);
		child_ran = gettid() == getpid();
		_exit(get_byte(fds[0]));
	}

	CHECK(child_ran && reap(child) == 7);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pipe(fds));
	spawn_all(threads, N, body);
	AWAIT(LOAD(started) == N);
	for (int i = 0; i < N; i++)
		put_byte(fds[1], 7);
	join_all(threads, N);
}
