/* MNTHREAD_WORKERS sets the number of workers. By default it is no more than the CPUs allowed.
 * @preloaded-only
 */
#include "tests/cases/case.h"
#include "tests/cases/options/probe.h"

int main(int argc, char **argv)
{
	if (argc == 2)
		return probe();
	CHECK(probe_with("MNTHREAD_WORKERS= 5 ").status == RAN_MN &&
	      number_in("stats", "\nworkers ") == 5);
	confine_to_this_cpu();
	CHECK(probe_with(NULL).status == RAN_MN && number_in("stats", "\nworkers ") == 1);
}
