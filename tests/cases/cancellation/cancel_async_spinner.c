/* Asynchronous cancellation stops a thread that spins with no system call, whether it is on a
 * CPU or has been preempted, and runs its cleanup handler on that thread. */
#include "tests/cases/case.h"

enum { N = 20 };
static __thread void *me;
static int spinning, cleaned;

static void cleanup(void *id)
{
	CHECK(id == me);
	ADD(cleaned, 1);
}

static void *body(void *id)
{
	pthread_cleanup_push(cleanup, me = id);
	OK(pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL));
	ADD(spinning, 1);
	for (;;) {
	}
	pthread_cleanup_pop(0);
}

int main(void)
{
	pthread_t threads[N];
	spawn_all(threads, N, body);
	AWAIT(LOAD(spinning) == N);
	for (int i = 0; i < N; i++)
		OK(pthread_cancel(threads[i]));
	for (int i = 0; i < N; i++)
		CHECK(join(threads[i]) == PTHREAD_CANCELED);
	CHECK(cleaned == N);
}
