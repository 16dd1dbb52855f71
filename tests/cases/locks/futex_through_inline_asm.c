/* A futex call made with the program's own syscall instruction meets one made through libc on
 * the same word, in both directions. */
#include "tests/cases/case.h"
#include <linux/futex.h>

enum { N = 16, LAPS = 20 };
static int turn[N];

static long futex(int use_asm, int *address, long op, long value)
{
	if (!use_asm)
		return syscall(SYS_futex, address, op, value, NULL);
	long result;
	register long timeout __asm__("r10") = 0;
	__asm__ volatile("syscall"
			 : "=a"(result)
			 : "a"(SYS_futex), "D"(address), "S"(op), "d"(value), "r"(timeout)
			 : "rcx", "r11", "memory");
	return result;
}

static void *body(void *arg)
{
	long id = (long)arg, next = (id + 1) % N;
	for (int lap = 0; lap < LAPS; lap++) {
		while (!__atomic_exchange_n(&turn[id], 0, __ATOMIC_SEQ_CST))
			futex(id % 2, &turn[id], FUTEX_WAIT_PRIVATE, 0);
		STORE(turn[next], 1);
		CHECK(futex(id % 2, &turn[next], FUTEX_WAKE_PRIVATE, 1) >= 0);
	}
	return NULL;
}

int main(void)
{
	turn[0] = 1;
	run_all(N, body);
}
