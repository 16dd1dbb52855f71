/* After main calls pthread_exit the other threads go on and can join it. The process ends with
 * status 0, through atexit, when the last of them returns. */
#include "tests/cases/case.h"

enum { N = 24 };
static pthread_t main_thread;
static int *finished;

static void at_exit(void)
{
	ADD(*finished, 1000);
}

static void *body(void *arg)
{
	if (arg == 0)
		CHECK(join(main_thread) == (void *)42);
	sleep_ms(50);
	join(spawn((thread_fn *)pthread_exit, 0));
	ADD(*finished, 1);
	return NULL;
}

int main(void)
{
	finished = shared_memory(sizeof *finished);
	pid_t child = checked_fork();
	if (child == 0) {
		pthread_t threads[N];
		main_thread = pthread_self();
		OK(atexit(at_exit));
		spawn_all(threads, N, body);
		pthread_exit((void *)42);
	}
	OK(reap(child));
	CHECK(*finished == 1000 + N);
}
