/* exit, abort or a crash in any thread ends the process with the right status while others spin
 * or block. Threads keep running during atexit handlers. */
#include "tests/cases/case.h"

static int fds[2], *volatile nowhere;
static sem_t request;
static pthread_t server;

static void *bystander(void *arg)
{
	if ((long)arg % 3)
		get_byte(fds[0]);
	for (;;) {
	}
	return NULL;
}

static void *serve(void *arg)
{
	OK(sem_wait(&request));
	sleep_ms(5);
	return NULL;
}

static void at_exit(void)
{
	OK(sem_post(&request));
	join(server);
}

static void *ender(void *how)
{
	sleep_ms(20);
	switch ((long)how) {
	case 0:
		exit(7);
	case 1:
		abort();
	case 2:
		*nowhere = 0;
		break;
	case 3:
		pthread_kill(server, SIGTERM);
		break;
	}
	return NULL;
}

int main(void)
{
	const int expected[] = {7, -SIGABRT, -SIGSEGV, -SIGTERM};
	OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
	for (int how = 0; how < 4; how++) {
		pid_t child = checked_fork();
		if (child == 0) {
			pthread_t threads[18];
			OK(pipe(fds) || sem_init(&request, 0, 0) || atexit(at_exit));
			server = spawn(serve, 0);
			spawn_all(threads, 18, bystander);
			spawn(ender, how);
			sleep_ms(10000);
			_exit(1);
		}
		CHECK(reap(child) == expected[how]);
	}
}
