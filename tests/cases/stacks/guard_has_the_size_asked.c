/* The whole stack is usable and the whole guard below it is not, as a stack is reused for threads
 * that ask for other sizes. */
#include "tests/cases/case.h"

enum { PAGE = 4096 };
static int sink[2];
static int is_readable(const char *address)
{
	return write(sink[1], address, 1) == 1;
}
static void *body(void *wanted_guard)
{
	pthread_attr_t attr;
	void *low;
	size_t size, guard;
	OK(pthread_getattr_np(pthread_self(), &attr) || pthread_attr_getstack(&attr, &low, &size) ||
	   pthread_attr_getguardsize(&attr, &guard));
	CHECK(guard >= (size_t)wanted_guard && is_readable(low));
	for (size_t below = PAGE; below <= (size_t)wanted_guard; below += PAGE)
		CHECK(!is_readable((char *)low - below));
	OK(pthread_attr_destroy(&attr));
	return NULL;
}

int main(void)
{
	OK(pipe(sink));
	for (size_t round = 0; round < 24; round++) {
		pthread_t thread;
		pthread_attr_t attr;
		size_t guard = round % 4 * 3 * PAGE;
		OK(pthread_attr_init(&attr) || pthread_attr_setguardsize(&attr, guard));
		OK(pthread_attr_setstacksize(&attr, round % 3 ? 256 << 10 : 64 << 20));
		OK(pthread_create(&thread, &attr, body, (void *)guard));
		join(thread);
	}
}
