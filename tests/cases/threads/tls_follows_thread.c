/* __thread variables, errno, pthread_self and the thread's locale stay with their thread
 * across yields, sleeps and preemption, even through a cached address. */
#include "tests/cases/case.h"
#include <locale.h>

enum { N = 64 };
static __thread long mine = -1;
static __thread char aligned[256] __attribute__((aligned(128)));

static void *body(void *arg)
{
	long id = (long)arg;
	volatile long *cached = &mine;
	volatile int *error = &errno;
	pthread_t self = pthread_self(), (*volatile ask_self)(void) = pthread_self;
	locale_t locale = newlocale(LC_ALL_MASK, id % 2 ? "C" : "C.UTF-8", NULL);
	CHECK(locale && mine == -1 && aligned[255] == 0 && (uintptr_t)aligned % 128 == 0);
	uselocale(locale);
	mine = aligned[255] = id;
	for (int round = 0; round < 100; round++) {
		FAILS(close(-1), EBADF);
		*error = 1000 + id;
		if (round == 50)
			burn_ms(30);
		reschedule(round);
		CHECK(*error == 1000 + id && *cached == id && mine == id && aligned[255] == id);
		CHECK(pthread_equal(self, ask_self()) && uselocale(NULL) == locale);
	}
	return NULL;
}

int main(void)
{
	run_all(N, body);
	run_all(N, body); /* recycled stacks must start with fresh values */
	CHECK(mine == -1);
}
