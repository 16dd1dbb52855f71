/* A thread id works wherever the kernel takes one: under /proc/self/task, and in setpriority,
 * which changes that thread only. */
#include "tests/cases/case.h"

enum { N = 16 };
static pthread_barrier_t barrier;
static int base;

static void *body(void *arg)
{
	char path[64];
	int tid, nice = (long)arg % 2 ? 19 : base;
	snprintf(path, sizeof path, "/proc/self/task/%d/stat", gettid());
	FILE *file = fopen(path, "r");
	CHECK(file && fscanf(file, "%d", &tid) == 1 && tid == gettid());
	OK(setpriority(PRIO_PROCESS, gettid(), nice));
	pthread_barrier_wait(&barrier);
	CHECK(getpriority(PRIO_PROCESS, 0) == nice && getpriority(PRIO_PROCESS, gettid()) == nice);
	return NULL;
}

int main(void)
{
	base = getpriority(PRIO_PROCESS, 0);
	OK(pthread_barrier_init(&barrier, NULL, N));
	run_all(N, body);
	CHECK(getpriority(PRIO_PROCESS, 0) == base);
}
