/* After an exec that fails, other threads still run and the caller's signals are as before. */
#include "tests/cases/case.h"

static __thread volatile int calls;
static void handler(int sig)
{
	calls++;
}
static void *body(void *arg)
{
	mask(SIG_BLOCK, SIGUSR1);
	OK(raise(SIGUSR1));
	for (int round = 0; round < 20; round++) {
		FAILS(execl("/dev/null/program", "program", NULL), ENOTDIR);
		reschedule(round);
	}

	CHECK(calls == 0 && is_pending(SIGUSR1));
	mask(SIG_UNBLOCK, SIGUSR1);
	burn_ms(10);
	CHECK(calls == 1 && !is_pending(SIGUSR1));
	return NULL;
}

int main(void)
{
	on_signal(SIGUSR1, handler, 0);
	run_all(8, body);
}
