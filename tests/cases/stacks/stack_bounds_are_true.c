/* pthread_getattr_np describes the stack a thread really runs on, for main too and when asked
 * from another thread. Garbage collectors scan this range. */
#include "tests/cases/case.h"

enum { N = 32 };
static char *frames[N];
static pthread_barrier_t barrier;

static int on_stack_of(pthread_t thread, char *address)
{
	pthread_attr_t attr;
	size_t size;
	void *low;
	OK(pthread_getattr_np(thread, &attr));
	OK(pthread_attr_getstack(&attr, &low, &size));
	OK(pthread_attr_destroy(&attr));
	return address >= (char *)low && address < (char *)low + size;
}

static void *body(void *arg)
{
	CHECK(on_stack_of(pthread_self(), frames[(long)arg] = __builtin_frame_address(0)));
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pthread_barrier_init(&barrier, NULL, N + 1));
	spawn_all(threads, N, body);
	pthread_barrier_wait(&barrier);
	CHECK(on_stack_of(pthread_self(), __builtin_frame_address(0)));
	for (int i = 0; i < N; i++)
		CHECK(on_stack_of(threads[i], frames[i]) &&
		      !on_stack_of(threads[i], frames[i ^ 1]));
	pthread_barrier_wait(&barrier);
	join_all(threads, N);
}
