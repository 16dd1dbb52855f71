/* Forks taken while other threads start, sleep and end give children, and grandchildren, whose own
 * threads work. */
#include "tests/cases/case.h"

static int generation, naps;

static void *nap(void *arg)
{
	usleep(100);
	ADD(naps, 1);
	return NULL;
}

static void churn(void)
{
	run_all(3, nap);
}
static void child(void)
{
	int before = naps;
	churn();
	CHECK(naps == before + 3);
	if (++generation < 2)
		OK(in_child(child));
}

int main(void)
{
	struct crowd *crowd = start_crowd(churn);
	for (int i = 0; i < 20; i++)
		OK(in_child(child));
	stop_crowd(crowd);
}
