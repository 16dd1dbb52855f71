/* A misspelt option gets one line that names it, and the program runs.
 * @preloaded-only
 */
#include "tests/cases/case.h"
#include "tests/cases/options/probe.h"

int main(int argc, char **argv)
{
	if (argc == 2)
		return probe();
	struct outcome outcome = probe_with("MNTHREAD_WORKER=2");
	CHECK(outcome.status == RAN_MN && outcome.lines == 1 &&
	      strstr(outcome.errors, "MNTHREAD_WORKER"));
	outcome = probe_with("MNTHREADS=2");
	CHECK(outcome.status == RAN_MN && outcome.lines == 0);
}
