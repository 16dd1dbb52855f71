/* With default attributes, the main thread and other threads can use 6 MB of stack and block at
 * the bottom of it. */
#include "tests/cases/case.h"

enum { N = 8 };
static pthread_barrier_t bottom;

static void descend(char *top)
{
	volatile char frame[1000];
	frame[0] = frame[999] = 42;
	if (top - (char *)frame < 6 << 20)
		descend(top);
	else
		pthread_barrier_wait(&bottom);
	CHECK(frame[0] == 42 && frame[999] == 42);
}

static void *body(void *arg)
{
	descend(__builtin_frame_address(0));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	struct rlimit limit;
	OK(getrlimit(RLIMIT_STACK, &limit));
	if (limit.rlim_cur < 8 << 20 || limit.rlim_cur == RLIM_INFINITY)
		SKIP("needs a finite stack limit of at least 8 MB");
	OK(pthread_barrier_init(&bottom, NULL, N + 1));
	spawn_all(threads, N, body);
	body(NULL);
	join_all(threads, N);
}
