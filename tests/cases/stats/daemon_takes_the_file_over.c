/* Once its parent has gone, a daemon writes the file that the parent did.
 * @preloaded-only
 */
#include "tests/cases/stats/stats.h"

int main(int argc, char **argv)
{
	int alive[2];
	if (argc > 1) {
		run_threads(1);
		OK(daemon(0, 1));
		run_threads(3);
		drain(0);
		return 0;
	}
	OK(pipe2(alive, O_CLOEXEC));
	OK(dup2(alive[0], 0));
	CHECK(run_self(NULL, (char *[]){"MNTHREAD_STATS=stats", NULL}).status == 0);
	AWAIT(threads_created("stats") == 3);
	OK(kill(writer_of("stats"), SIGKILL));
}
