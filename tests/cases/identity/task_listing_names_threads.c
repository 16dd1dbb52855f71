/* /proc/self/task lists exactly the live threads, so that a program can signal each of them. */
#include "tests/cases/case.h"
#include <dirent.h>

enum { N = 200 };
static pthread_barrier_t barrier;
static int handled;
static __thread volatile int calls;

static void handler(int sig)
{
	CHECK(++calls == 1);
	ADD(handled, 1);
}

static void *body(void *arg)
{
	pthread_barrier_wait(&barrier);
	return NULL;
}

static int signal_listed(int sig)
{
	DIR *tasks = opendir("/proc/self/task");
	int count = 0;
	CHECK(tasks);
	for (struct dirent *entry; (entry = readdir(tasks));) {
		if (entry->d_name[0] == '.')
			continue;
		CHECK(tgkill(getpid(), atoi(entry->d_name), sig) == 0 || sig == 0);
		count++;
	}

	OK(closedir(tasks));
	return count;
}

int main(void)
{
	pthread_t threads[N];
	on_signal(SIGRTMIN, handler, 0);
	OK(pthread_barrier_init(&barrier, NULL, N + 1));
	spawn_all(threads, N, body);
	CHECK(signal_listed(SIGRTMIN) == N + 1);
	AWAIT(LOAD(handled) == N + 1);
	pthread_barrier_wait(&barrier);
	join_all(threads, N);
	AWAIT(signal_listed(0) == 1);
}
