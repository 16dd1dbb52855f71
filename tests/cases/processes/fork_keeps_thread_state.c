/* A fork child has the forking thread's mask, alternate stack and name, and the handlers, but no
 * pending signal. */
#include "tests/cases/case.h"

static char altstack[65536];
static volatile int calls;
static void handler(int sig)
{
	calls += (size_t)((char *)__builtin_frame_address(0) - altstack) < sizeof altstack;
}
static void child(void)
{
	char name[16];
	OK(prctl(PR_GET_NAME, name));
	OK(strcmp(name, "forker"));
	CHECK(is_blocked(SIGUSR1) && !is_blocked(SIGUSR2) && !is_pending(SIGUSR1));
	OK(kill(getpid(), SIGUSR2));
	CHECK(calls == 1);
}

static void *forker(void *arg)
{
	OK(pthread_setname_np(pthread_self(), "forker"));
	OK(sigaltstack(&(stack_t){altstack, 0, sizeof altstack}, NULL));
	mask(SIG_BLOCK, SIGUSR1);
	OK(raise(SIGUSR1));
	OK(in_child(child));
	CHECK(is_pending(SIGUSR1));
	return NULL;
}

int main(void)
{
	on_signal(SIGUSR2, handler, SA_ONSTACK);
	join(spawn(forker, 0));
}
