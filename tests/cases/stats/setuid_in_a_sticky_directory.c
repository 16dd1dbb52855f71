/* The file goes on after setuid, in a sticky directory that the new user cannot even walk to.
 * @preloaded-only
 */
#include "tests/cases/stats/stats.h"

int main(int argc, char **argv)
{
	if (geteuid() != 0)
		SKIP("needs root");
	if (argc > 1) {
		run_threads(1);
		AWAIT(threads_created("private/sticky/stats") >= 0);
		OK(setuid(NOBODY));
		run_threads(4);
		return 0;
	}
	OK(mkdir("private", 0700) || mkdir("private/sticky", 0) || chmod("private/sticky", 01777));
	struct outcome outcome =
		run_self(NULL, (char *[]){"MNTHREAD_STATS=private/sticky/stats", NULL});
	CHECK(outcome.status == 0 && outcome.lines == 0);
	CHECK(threads_created("private/sticky/stats") == 5 && entries_in("private/sticky") == 1);
}
