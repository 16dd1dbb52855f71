/* A bad value gets one line that names the option, and the program runs with the default.
 * @preloaded-only
 */
#include "tests/cases/case.h"
#include "tests/cases/options/probe.h"

int main(int argc, char **argv)
{
	char *bad[] = {"MNTHREAD_WORKERS=many",
		       "MNTHREAD_WORKERS=0",
		       "MNTHREAD_WORKERS=-2",
		       "MNTHREAD_WORKERS=3x",
		       "MNTHREAD_WORKERS=18446744073709551619",
		       "MNTHREAD_WORKERS=two\nlines",
		       "MNTHREAD_DISABLE=maybe",
		       "MNTHREAD_STRICT=very",
		       "MNTHREAD_CLOCK=sundial",
		       "MNTHREAD_CHILDREN=some"};
	if (argc == 2)
		return probe();
	CHECK(probe_with(NULL).status == RAN_MN);
	long workers = number_in("stats", "\nworkers ");
	for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
		struct outcome outcome = probe_with(bad[i]);
		CHECK(outcome.status == RAN_MN && outcome.lines == 1);
		CHECK(memmem(outcome.errors, sizeof outcome.errors, bad[i], strcspn(bad[i], "=")));
		CHECK(number_in("stats", "\nworkers ") == workers);
	}
}
