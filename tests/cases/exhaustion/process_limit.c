/* When no kernel thread can be created, the first pthread_create gives EAGAIN, and works once the
 * limit is raised. Reaching the limit later harms no running thread. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/waiters.h"

enum { NOBODY = 65534, MOST = 50 };

int main(void)
{
	pthread_t threads[MOST];
	if (geteuid() == 0)
		OK(setuid(NOBODY)); /* root is exempt */
	rlim_t before = set_limit(RLIMIT_NPROC, 1);
	CHECK(start_waiters(threads, MOST) == 0);
	set_limit(RLIMIT_NPROC, before);
	struct crowd *crowd = start_crowd(NULL);
	set_limit(RLIMIT_NPROC, 1);
	FAILS(fork(), EAGAIN);
	long rounds = LOAD(crowd->rounds);
	release_waiters(threads, start_waiters(threads, MOST));
	AWAIT(LOAD(crowd->rounds) > rounds + 100);
	set_limit(RLIMIT_NPROC, before);
	run_echoes();
	stop_crowd(crowd);
}
