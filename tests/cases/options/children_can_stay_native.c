/* With MNTHREAD_CHILDREN=native a program runs M:N, and the programs that it executes do not.
 * @preloaded-only
 * @env MNTHREAD_CHILDREN=native
 */
#include "tests/cases/case.h"
#include "tests/cases/options/probe.h"

int main(int argc, char **argv)
{
	if (argc == 2)
		return probe();
	struct outcome before = run_self(NULL, (char *[]){NULL});
	CHECK(before.status == RAN_NATIVELY && before.lines == 0 && probe() == RAN_MN);
	CHECK(run_self(NULL, (char *[]){NULL}).status == RAN_NATIVELY);
}
