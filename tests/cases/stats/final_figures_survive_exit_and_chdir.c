/* A relative path means the directory at load, and the file is brought up to date at exit.
 * @preloaded-only
 */
#include "tests/cases/stats/stats.h"

int main(int argc, char **argv)
{
	if (argc > 1) {
		OK(chdir("/"));
		run_threads(7);
		_exit(0);
	}
	struct outcome outcome = run_self(NULL, (char *[]){"MNTHREAD_STATS=stats", NULL});
	CHECK(outcome.status == 0 && outcome.lines == 0 && entries_in(".") == 1);
	CHECK(threads_created("stats") == 7 && number_in("stats", "\nthreads_live ") == 1);
}
