/* SA_RESETHAND restores the default action for the whole process as the handler starts. */
#include "tests/cases/case.h"

static int *calls;

static void handler(int sig)
{
	struct sigaction now;
	OK(sigaction(sig, NULL, &now));
	CHECK(now.sa_handler == SIG_DFL);
	ADD(*calls, 1);
}

static void *raiser(void *arg)
{
	OK(raise(SIGUSR1));
	return NULL;
}

static void raise_twice(void)
{
	on_signal(SIGUSR1, handler, SA_RESETHAND);
	join(spawn(raiser, 0));
	join(spawn(raiser, 0));
}

int main(void)
{
	calls = shared_memory(sizeof *calls);
	CHECK(in_child(raise_twice) == -SIGUSR1 && *calls == 1);
}
