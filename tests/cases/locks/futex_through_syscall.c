/* Futex operations made through syscall() behave as the kernel's do: errors, wake counts,
 * bitsets and requeueing. */
#include "tests/cases/case.h"
#include <linux/futex.h>

enum { N = 32 };
static int word, other, woken;

static long futex(int *address, int op, int value, const void *timeout, int *second, int third)
{
	return syscall(SYS_futex, address, op | FUTEX_PRIVATE_FLAG, value, timeout, second, third);
}

static void *waiter(void *arg)
{
	OK(futex(&word, FUTEX_WAIT_BITSET, 0, NULL, NULL, (long)arg % 2 ? 1 : 2));
	ADD(woken, 1);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	struct timespec brief = {0, 1000000}, invalid = {0, 1000000000};
	long moved = 0;
	spawn_all(threads, N, waiter);
	FAILS(futex(&word, FUTEX_WAIT, 1, NULL, NULL, 0), EAGAIN);
	FAILS(futex(&word, FUTEX_WAIT, 0, &brief, NULL, 0), ETIMEDOUT);
	FAILS(futex(&word, FUTEX_WAIT, 0, &invalid, NULL, 0), EINVAL);
	FAILS(futex(&word, FUTEX_CMP_REQUEUE, 0, (void *)N, &other, 1), EAGAIN);
	AWAIT((moved += futex(&word, FUTEX_CMP_REQUEUE, 0, (void *)N, &other, 0)) == N);
	CHECK(futex(&word, FUTEX_WAKE, N, NULL, NULL, 0) == 0 && LOAD(woken) == 0);
	CHECK(futex(&other, FUTEX_WAKE_BITSET, N, NULL, NULL, 1) == N / 2);
	for (int i = 1; i < N; i += 2)
		join(threads[i]);
	CHECK(futex(&other, FUTEX_WAKE, 3, NULL, NULL, 0) == 3);
	CHECK(futex(&other, FUTEX_WAKE, INT_MAX, NULL, NULL, 0) == N / 2 - 3);
	AWAIT(LOAD(woken) == N);
}
