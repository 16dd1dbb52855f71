/* FUTEX_WAKE_OP changes the second word, and wakes its waiter only if the comparison holds. */
#include "tests/cases/case.h"
#include <linux/futex.h>

static int first, second = 5;

static void *waiter(void *arg)
{
	OK(syscall(SYS_futex, &second, FUTEX_WAIT_PRIVATE, 5, NULL));
	return NULL;
}

static long wake_op(int operation)
{
	return syscall(SYS_futex, &first, FUTEX_WAKE_OP_PRIVATE, 1, 1, &second, operation);
}
int main(void)
{
	pthread_t thread = spawn(waiter, 0);
	settle();
	CHECK(wake_op(FUTEX_OP(FUTEX_OP_OR, 4, FUTEX_OP_CMP_LT, 5)) == 0);
	AWAIT(wake_op(FUTEX_OP(FUTEX_OP_SET, 5, FUTEX_OP_CMP_EQ, 5)) == 1);
	join(thread);
	CHECK(wake_op(FUTEX_OP(FUTEX_OP_ADD, 3, FUTEX_OP_CMP_EQ, 5)) == 0 && second == 8);
	FAILS(syscall(SYS_futex, (char *)&first + 1, FUTEX_WAKE_PRIVATE, 1), EINVAL);
}
