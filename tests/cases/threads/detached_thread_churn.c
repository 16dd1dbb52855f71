/* Thousands of short detached threads, created by other detached threads, all run, and their
 * stacks are given back rather than piling up. */
#include "tests/cases/case.h"

enum { CHAINS = 16, LENGTH = 300 };
static int finished;

static void *link_of_chain(void *arg)
{
	OK(pthread_detach(pthread_self()));
	if (arg)
		spawn(link_of_chain, (long)arg - 1);
	else
		ADD(finished, 1);
	return NULL;
}

static int count_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	int count = 0;
	for (int c; (c = getc(maps)) != EOF;)
		count += c == '\n';
	fclose(maps);
	return count;
}

int main(void)
{
	int before = count_mappings();
	for (int i = 0; i < CHAINS; i++)
		spawn(link_of_chain, LENGTH);
	AWAIT(LOAD(finished) == CHAINS);
	AWAIT(count_mappings() < before + CHAINS * LENGTH / 2);
}
