/* SIGSTOP and SIGTSTP halt every thread and SIGCONT resumes them. Blocked reads and sleeps carry on
 * without an error. */
#include "tests/cases/case.h"

enum { N = 8 };
static int fds[2];
static long *ticks;
static void tick(void)
{
	ADD(*ticks, 1);
}
static void *body(void *arg)
{
	if ((long)arg % 2)
		get_byte(fds[0]);
	else
		OK(usleep(300000));
	return NULL;
}

int main(void)
{
	int status;
	ticks = shared_memory(sizeof *ticks);
	OK(pipe(fds));
	pid_t child = checked_fork();
	if (child == 0) {
		/* SIGTSTP does not stop an orphaned group, which the parent's may be. */
		OK(setpgid(0, 0) || prctl(PR_SET_PDEATHSIG, SIGKILL));
		on_signal(SIGTSTP, SIG_DFL, 0);
		struct crowd *crowd = start_crowd(tick);
		run_all(N, body);
		stop_crowd(crowd);
		return 0;
	}

	for (int round = 0; round < 4; round++) {
		int sig = round % 2 ? SIGTSTP : SIGSTOP;
		long seen = LOAD(*ticks);
		AWAIT(LOAD(*ticks) > seen + 50);
		OK(kill(child, sig));
		CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status) &&
		      WSTOPSIG(status) == sig);
		seen = LOAD(*ticks);
		sleep_ms(20);
		CHECK(LOAD(*ticks) == seen);
		OK(kill(child, SIGCONT));
		CHECK(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
	}

	for (int i = 0; i < N / 2; i++)
		put_byte(fds[1], 'x');
	OK(reap(child));
}
