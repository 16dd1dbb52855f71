/* SIGCHLD carries the child's pid and status to the thread that accepts it. With SIGCHLD ignored,
 * wait ends in ECHILD: the process has no children but the program's. */
#include "tests/cases/case.h"

static void *forker(void *arg)
{
	pid_t child = checked_fork();
	if (child == 0)
		_exit(5);
	return (void *)(long)child;
}

int main(void)
{
	siginfo_t info;
	sigset_t set = only(SIGCHLD);
	mask(SIG_BLOCK, SIGCHLD);
	struct crowd *crowd = start_crowd(NULL);
	pid_t child = (long)join(spawn(forker, 0));
	CHECK(sigwaitinfo(&set, &info) == SIGCHLD);
	CHECK(info.si_pid == child && info.si_code == CLD_EXITED && info.si_status == 5 &&
	      reap(child) == 5);
	on_signal(SIGCHLD, SIG_IGN, 0);
	join(spawn(forker, 0));
	FAILS(waitpid(-1, NULL, __WALL), ECHILD);
	stop_crowd(crowd);
}
