/* When RLIMIT_AS is lowered below what is in use, running threads go on, new ones work or get
 * EAGAIN, and all is well once it is raised. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/waiters.h"

enum { MOST = 2000 };
static pthread_t threads[MOST];

int main(void)
{
	struct crowd *crowd = start_crowd(NULL);
	run_echoes();
	rlim_t before = set_limit(RLIMIT_AS, 1 << 20);
	long count = start_waiters(threads, MOST), rounds = LOAD(crowd->rounds);
	CHECK(count < MOST);
	AWAIT(LOAD(crowd->rounds) > rounds + 100);
	release_waiters(threads, count);
	set_limit(RLIMIT_AS, before);
	CHECK(start_waiters(threads, 100) == 100);
	release_waiters(threads, 100);
	stop_crowd(crowd);
}
