/* Where the library would fall back to native threads, MNTHREAD_STRICT ends the program instead,
 * with one line that gives the reason.
 * @preloaded-only
 */
#include "tests/cases/case.h"
#include "tests/cases/company/gs_base.h"
#include "tests/cases/options/probe.h"

int main(int argc, char **argv)
{
	if (argc == 2) {
		use_gs(NULL);
		return probe();
	}

	struct outcome outcome = probe_with("MNTHREAD_STRICT=0");
	CHECK(outcome.status == RAN_NATIVELY && outcome.lines == 1 && strstr(outcome.errors, "GS"));
	outcome = probe_with("MNTHREAD_STRICT=1");
	CHECK(outcome.status > 0 && outcome.status != RAN_NATIVELY && outcome.status != RAN_MN);
	CHECK(outcome.lines == 1 && strstr(outcome.errors, "GS"));
}
