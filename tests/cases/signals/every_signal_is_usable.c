/* The program owns every catchable signal: each starts at its default, can be blocked, and
 * reaches the program's handler once per send. */
#include "tests/cases/case.h"

static int hits[NSIG];
static void handler(int sig)
{
	ADD(hits[sig], 1);
}

static void *body(void *arg)
{
	for (int sig = 1; sig <= SIGRTMAX; sig++) {
		struct sigaction old;
		if (sig == SIGKILL || sig == SIGSTOP || (sig >= 32 && sig < SIGRTMIN))
			continue;
		OK(sigaction(sig, NULL, &old));
		CHECK(old.sa_handler == SIG_DFL ||
		      old.sa_handler == SIG_IGN); /* may be inherited */
		on_signal(sig, handler, 0);
		mask(SIG_BLOCK, sig);
		OK(raise(sig));
		CHECK(is_blocked(sig) && LOAD(hits[sig]) == 0);
		mask(SIG_UNBLOCK, sig);
		CHECK(LOAD(hits[sig]) == 1);
		OK(kill(getpid(), sig));
		AWAIT(LOAD(hits[sig]) == 2);
		CHECK(signal(sig, SIG_IGN) == handler);
	}
	return NULL;
}

int main(void)
{
	join(spawn(body, 0));
}
