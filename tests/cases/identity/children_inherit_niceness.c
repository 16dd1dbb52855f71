/* Threads and processes inherit the niceness and affinity of the thread that creates them. */
#include "tests/cases/case.h"

static int base;
static cpu_set_t all, single;

static void expect(int niceness, cpu_set_t *cpus)
{
	cpu_set_t now;
	OK(sched_getaffinity(0, sizeof now, &now));
	CHECK(getpriority(PRIO_PROCESS, 0) == niceness && CPU_EQUAL(&now, cpus));
}

static void unchanged(void)
{
	expect(base, &all);
}
static void changed(void)
{
	expect(base + 1, &single);
}
static void *heir(void *arg)
{
	keep_checking(changed);
	OK(in_child(changed));
	return NULL;
}

static void *body(void *arg)
{
	OK(setpriority(PRIO_PROCESS, 0, base + 1) || sched_setaffinity(0, sizeof single, &single));
	run_all(3, heir);
	return NULL;
}

int main(void)
{
	if ((base = getpriority(PRIO_PROCESS, 0)) == 19)
		SKIP("cannot be any nicer");
	OK(sched_getaffinity(0, sizeof all, &all));
	int cpu = sched_getcpu();
	CPU_SET(cpu, &single);
	struct crowd *crowd = start_crowd(unchanged);
	join(spawn(body, 0));
	OK(in_child(unchanged));
	stop_crowd(crowd);
}
