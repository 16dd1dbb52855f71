/* A signal that another process aims at the main thread reaches it, in an idle or a busy process.
 */
#include "tests/cases/case.h"

static pid_t handled_by;
static int busy, fds[2];

static void note_thread(int sig)
{
	STORE(handled_by, gettid());
}

static void receive(void)
{
	sigset_t set = only(SIGUSR2);
	on_signal(SIGUSR1, note_thread, 0);
	mask(SIG_BLOCK, SIGUSR2);
	struct crowd *crowd = start_crowd(NULL);
	if (!busy)
		stop_crowd(crowd);
	put_byte(fds[1], 'x');
	CHECK(sigwaitinfo(&set, NULL) == SIGUSR2 || errno == EINTR);
	AWAIT(LOAD(handled_by) == getpid());
	_exit(0);
}

int main(void)
{
	OK(pipe(fds));
	for (busy = 0; busy < 2; busy++) {
		pid_t child = checked_fork();
		if (child == 0)
			receive();
		get_byte(fds[0]);
		sleep_ms(busy ? 20 : 400);
		OK(tgkill(child, child, SIGUSR2) || tgkill(child, child, SIGUSR1) || reap(child));
	}
}
