/* MNTHREAD_DISABLE gives native threads, silently, however its value is typed.
 * @preloaded-only
 */
#include "tests/cases/case.h"
#include "tests/cases/options/probe.h"

static void expect(char *setting, int status)
{
	struct outcome outcome = probe_with(setting);
	CHECK(outcome.status == status && outcome.lines == 0);
}

int main(int argc, char **argv)
{
	if (argc == 2)
		return probe();
	expect("MNTHREAD_DISABLE=1", RAN_NATIVELY);
	expect("MNTHREAD_DISABLE= True ", RAN_NATIVELY);
	expect("MNTHREAD_DISABLE=0", RAN_MN);
	expect("MNTHREAD_DISABLE=", RAN_MN);
}
