/* ptrace ties a child to the thread that attached, which must stay its tracer across waits. */
#include "tests/cases/case.h"
#include <sys/ptrace.h>

static long word = 42;
static pid_t child;
static void peek(void)
{
	CHECK(ptrace(PTRACE_PEEKDATA, child, &word, NULL) == 42);
}
static void *tracer(void *arg)
{
	int status;
	if (ptrace(PTRACE_SEIZE, child, NULL, NULL) != 0)
		SKIP("ptrace is not allowed");
	OK(ptrace(PTRACE_INTERRUPT, child, NULL, NULL));
	CHECK(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
	keep_checking(peek);
	OK(ptrace(PTRACE_DETACH, child, NULL, NULL));
	return NULL;
}

int main(void)
{
	if ((child = checked_fork()) == 0)
		pause();
	struct crowd *crowd = start_crowd(NULL);
	join(spawn(tracer, 0));
	stop_crowd(crowd);
	OK(kill(child, SIGKILL));
	CHECK(reap(child) == -SIGKILL);
}
