/* clone() starts a process on a stack of its own from any thread, sharing memory or not. */
#include "tests/cases/case.h"

enum { STACK = 65536 };

static int child_main(void *flag)
{
	usleep(1000);
	*(int *)flag = 1;
	return syscall(SYS_gettid) == syscall(SYS_getpid) ? 4 : 1;
}

static void *body(void *arg)
{
	int flag = 0, shares = (long)arg % 2;
	char *stack = malloc(STACK);
	pid_t child = clone(child_main, stack + STACK,
			    SIGCHLD | (shares ? CLONE_VM | CLONE_VFORK : 0), &flag);
	CHECK(child > 0 && reap(child) == 4 && flag == shares);
	free(stack);
	return NULL;
}

int main(void)
{
	run_all(8, body);
}
