/* A thread pinned to one CPU runs there and sched_getcpu says so. libc reads the answer from the
 * thread's rseq area, which the kernel updates. */
#include "tests/cases/case.h"

static cpu_set_t all;

static void *body(void *arg)
{
	for (int cpu = 0, tried = 0; cpu < CPU_SETSIZE && tried < 4; cpu++) {
		cpu_set_t single = {0};
		if (!CPU_ISSET(cpu, &all))
			continue;
		tried++;
		CPU_SET(cpu, &single);
		OK(pthread_setaffinity_np(pthread_self(), sizeof single, &single));
		for (int round = 0; round < 10; round++) {
			CHECK(sched_getcpu() == cpu);
			reschedule(round);
		}
	}
	return NULL;
}

int main(void)
{
	OK(sched_getaffinity(0, sizeof all, &all));
	run_all(16, body);
}
