/* Forked and executed children with the same path do not write it while the parent lives.
 * @preloaded-only
 * @env MNTHREAD_STATS=stats MNTHREAD_TRACE=trace
 */
#include "tests/cases/stats/stats.h"

static void be_a_child(void)
{
	run_threads(2);
}

int main(int argc, char **argv)
{
	struct stat before, after;
	run_threads(1);
	if (argc > 1)
		return 0;
	AWAIT(writer_of("stats") == getpid());
	OK(stat("trace", &before));
	CHECK(in_child(be_a_child) == 0 && writer_of("stats") == getpid());
	CHECK(run_self(NULL, (char *[]){NULL}).status == 0 && writer_of("stats") == getpid());
	CHECK(stat("trace", &after) == 0 && after.st_ino == before.st_ino);
}
