/* Threads with a PTHREAD_STACK_MIN stack can use half of it and still block and be preempted. */
#include "tests/cases/case.h"

enum { N = 16 };
static int fds[2], arrived;

static void work(void)
{
	sleep_ms(1);
	poll(NULL, 0, 1);
	get_byte(fds[0]);
}

static void *body(void *arg)
{
	volatile char used[8192];
	for (size_t i = 0; i < sizeof used; i++)
		used[i] = i;
	work();
	ADD(arrived, 1);
	while (LOAD(arrived) < N) {
	}
	for (size_t i = 0; i < sizeof used; i++)
		CHECK(used[i] == (char)i);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	pthread_attr_t attr;
	OK(pipe(fds));
	put_byte(fds[1], 'x');
	work(); /* lazy symbol binding needs stack of its own, so get it over with here */
	OK(pthread_attr_init(&attr));
	OK(pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN));
	for (int i = 0; i < N; i++)
		OK(pthread_create(&threads[i], &attr, body, NULL));
	settle();
	for (int i = 0; i < N; i++)
		put_byte(fds[1], 'x');
	join_all(threads, N);
}
