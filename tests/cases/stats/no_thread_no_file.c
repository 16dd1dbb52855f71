/* A process that starts no thread writes nothing, and gets no kernel thread for it.
 * @preloaded-only
 * @env MNTHREAD_STATS=stats MNTHREAD_TRACE=trace
 */
#include "tests/cases/stats/stats.h"

int main(int argc, char **argv)
{
	CHECK(number_in("/proc/self/status", "\nThreads:") == 1);
	if (argc == 1)
		CHECK(run_self(NULL, (char *[]){NULL}).status == 0 && entries_in(".") == 0);
}
