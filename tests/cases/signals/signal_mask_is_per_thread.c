/* A thread inherits its creator's mask and then keeps its own. A blocked signal stays pending
 * for that thread only, and is delivered before the call that unblocks it returns. */
#include "tests/cases/case.h"

static __thread volatile int hits;
static void handler(int sig)
{
	hits++;
}

static void *body(void *arg)
{
	int blocks = (long)arg % 2;
	CHECK(is_blocked(SIGUSR2) && !is_blocked(SIGUSR1));
	if (blocks)
		mask(SIG_BLOCK, SIGUSR1);
	for (int round = 1; round <= 40; round++) {
		OK(raise(SIGUSR1));
		CHECK(hits == (blocks ? 0 : round));
		if (round == 20)
			burn_ms(25);
		reschedule(round);
		CHECK(is_blocked(SIGUSR1) == blocks && is_pending(SIGUSR1) == blocks);
	}
	mask(SIG_UNBLOCK, SIGUSR1);
	CHECK(hits == (blocks ? 1 : 40));
	return NULL;
}

int main(void)
{
	on_signal(SIGUSR1, handler, 0);
	mask(SIG_BLOCK, SIGUSR2);
	run_all(32, body);
	CHECK(hits == 0);
}
