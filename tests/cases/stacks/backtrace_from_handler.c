/* backtrace() in a handler unwinds through the blocked call or the loop that the signal
 * interrupted, up to the thread's own frames. */
#include "tests/cases/case.h"
#include <execinfo.h>

enum { N = 12 };
static __thread void *volatile caller;
static __thread volatile int found;
static int fds[2], ready;
static sem_t never;

static void handler(int sig)
{
	void *frames[64];
	for (int i = backtrace(frames, 64); i-- > 0;)
		found |= frames[i] == caller;
	CHECK(found);
	put_byte(fds[1], 'x');
}

static __attribute__((noinline)) void wait_for_signal(long how, int idle)
{
	char byte;
	caller = __builtin_return_address(0);
	ADD(ready, 1);
	while (!found) {
		if (how == 0)
			CHECK(read(idle, &byte, 1) == -1);
		else if (how == 1)
			sem_wait(&never);
		else if (how == 2)
			sleep(1);
	}
}

static void *body(void *arg)
{
	int idle[2];
	OK(pipe(idle));
	wait_for_signal((long)arg % 4, idle[0]);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	void *frame;
	backtrace(&frame, 1); /* the first call loads libgcc, which a handler must not */
	OK(pipe(fds) || sem_init(&never, 0, 0));
	on_signal(SIGUSR1, handler, 0);
	spawn_all(threads, N, body);
	AWAIT(LOAD(ready) == N);
	settle();
	for (int i = 0; i < N; i++) {
		OK(pthread_kill(threads[i], SIGUSR1));
		get_byte(fds[0]);
	}
}
