/* Signals pending for the process or for the thread that calls exec stay pending in the new
 * program. Those of other threads are gone. */
#include "tests/cases/case.h"

static void *execer(void *main_thread)
{
	OK(raise(SIGUSR1) || kill(getpid(), SIGUSR2) ||
	   pthread_kill((pthread_t)main_thread, SIGHUP));
	execl("/proc/self/exe", "case", "after", NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc == 2) {
		CHECK(is_pending(SIGUSR1) && is_pending(SIGUSR2) && !is_pending(SIGHUP));
		return 0;
	}

	mask(SIG_BLOCK, SIGUSR1);
	mask(SIG_BLOCK, SIGUSR2);
	mask(SIG_BLOCK, SIGHUP);
	join(spawn(execer, (long)pthread_self()));
	return 1;
}
