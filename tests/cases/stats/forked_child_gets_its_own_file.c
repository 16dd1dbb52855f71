/* With %p, a forked child writes under its own pid, and counts from zero.
 * @preloaded-only
 * @env MNTHREAD_STATS=%p
 */
#include "tests/cases/stats/stats.h"

int main(void)
{
	char path[32];
	run_threads(5);
	pid_t child = checked_fork();
	if (child == 0) {
		run_threads(2);
		exit(0);
	}
	CHECK(reap(child) == 0);
	snprintf(path, sizeof path, "%d", child);
	CHECK(writer_of(path) == child && threads_created(path) == 2);
	CHECK(number_in(path, "\nthreads_live ") == 1);
}
