/* With SA_NODEFER a signal interrupts its own handler; without, it waits until that returns. */
#include "tests/cases/case.h"

static __thread volatile int depth, deepest, calls;

static void handler(int sig)
{
	if (++depth > deepest)
		deepest = depth;
	if (++calls < 5)
		OK(raise(sig));
	reschedule(calls);
	depth--;
}

static void *body(void *arg)
{
	int nests = (long)arg % 2;
	OK(raise(nests ? SIGUSR1 : SIGUSR2));
	CHECK(calls == 5 && deepest == (nests ? 5 : 1));
	return NULL;
}

int main(void)
{
	on_signal(SIGUSR1, handler, SA_NODEFER);
	on_signal(SIGUSR2, handler, 0);
	run_all(16, body);
}
