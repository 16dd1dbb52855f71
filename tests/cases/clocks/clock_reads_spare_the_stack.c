/*
 * Threads at the very end of a minimal stack can sleep, time out, yield and be preempted, all of
 * which make the runtime read the clock. What it leaves on their stacks must not depend on the
 * vDSO, which some kernels build to touch a whole page.
 * @flags -Wl,-z,now
 * @env MNTHREAD_CLOCK=coarse
 */
#include "tests/cases/clocks/clocks.h"

#include <alloca.h>
#include <linux/futex.h>

enum { THREADS = 8, BYTES_LEFT = 768 };

static int arrived;

static __attribute__((noinline)) void use_the_runtime(void)
{
	static const struct timespec span = {0, 200000};
	int word = 0;

	OK(syscall(SYS_nanosleep, &span, NULL));
	FAILS(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &span), ETIMEDOUT);
	OK(syscall(SYS_poll, NULL, 0, 1));
	OK(sched_yield());
	CHECK(kernel_ns(CLOCK_THREAD_CPUTIME_ID) > 0);
	ADD(arrived, 1);
	while (LOAD(arrived) < THREADS)
		;
}

static void *body(void *argument)
{
	pthread_attr_t attributes;
	size_t size;
	void *bottom;

	OK(pthread_getattr_np(pthread_self(), &attributes));
	OK(pthread_attr_getstack(&attributes, &bottom, &size));

	volatile char *end = alloca((char *)alloca(1) - (char *)bottom - BYTES_LEFT);

	*end = 1;
	CHECK(end - (char *)bottom <= BYTES_LEFT);
	use_the_runtime(); /* any more, and it meets the guard page */
	CHECK(*end == 1);
	return argument;
}

int main(void)
{
	pthread_t threads[THREADS];
	pthread_attr_t attributes;

	OK(pthread_attr_init(&attributes));
	OK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN));
	for (int i = 0; i < THREADS; i++)
		OK(pthread_create(&threads[i], &attributes, body, NULL));
	join_all(threads, THREADS);
}
