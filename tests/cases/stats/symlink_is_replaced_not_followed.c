/* A link at either path is replaced, and what it pointed to is left as it was.
 * @preloaded-only
 * @env MNTHREAD_STATS=stats MNTHREAD_TRACE=trace
 */
#include "tests/cases/stats/stats.h"

int main(void)
{
	struct stat status;
	OK(close(creat("precious", 0644)) || symlink("precious", "stats") ||
	   symlink("absent", "trace"));
	run_threads(1);
	AWAIT(lstat("stats", &status) == 0 && S_ISREG(status.st_mode));
	CHECK(writer_of("stats") == getpid());
	CHECK(lstat("trace", &status) == 0 && S_ISREG(status.st_mode));
	CHECK(stat("precious", &status) == 0 && status.st_size == 0);
	FAILS(access("absent", F_OK), ENOENT);
}
