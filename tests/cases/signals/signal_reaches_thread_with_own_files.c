/* A thread that has unshared its descriptor table still takes signals sent to the process. */
#include "tests/cases/case.h"

static int handled;

static void count(int sig)
{
	ADD(handled, 1);
}

int main(void)
{
	sigset_t set = only(SIGUSR2);
	mask(SIG_BLOCK, SIGUSR2);
	on_signal(SIGUSR1, count, 0);
	struct crowd *crowd = start_crowd(NULL);
	OK(unshare(CLONE_FILES));
	OK(kill(getpid(), SIGUSR1) || kill(getpid(), SIGUSR2));
	AWAIT(LOAD(handled));
	CHECK(sigwaitinfo(&set, NULL) == SIGUSR2);
	stop_crowd(crowd);
}
