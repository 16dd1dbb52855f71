/* The thread that would close a cycle of priority-inheritance futexes gets EDEADLK, and the others
 * go on. glibc hides that error, so the case makes the calls itself. */
#include "tests/cases/case.h"
#include <linux/futex.h>

enum { LONGEST = 5, ROUNDS = 40 };
static uint32_t words[LONGEST];
static pthread_barrier_t all_hold_one;
static int length, closed, refusals;

static long operate(int op, int which)
{
	return syscall(SYS_futex, &words[which], op | FUTEX_PRIVATE_FLAG, 0, NULL, NULL, 0);
}

static void *take_two(void *arg)
{
	int own = (long)arg, next = (own + 1) % length;
	OK(operate(FUTEX_LOCK_PI, own));
	pthread_barrier_wait(&all_hold_one);
	if (!closed && next == 0) {
		usleep(200);
	} else if (operate(FUTEX_LOCK_PI, next) == 0) {
		OK(operate(FUTEX_UNLOCK_PI, next));
	} else {
		CHECK(errno == EDEADLK);
		ADD(refusals, 1);
	}
	OK(operate(FUTEX_UNLOCK_PI, own));
	return NULL;
}

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		length = 2 + round / 2 % (LONGEST - 1);
		closed = round % 2;
		refusals = 0;
		OK(pthread_barrier_init(&all_hold_one, NULL, length));
		run_all(length, take_two);
		/* Linux may refuse several that arrive together. */
		CHECK(!!refusals == closed);
	}
}
