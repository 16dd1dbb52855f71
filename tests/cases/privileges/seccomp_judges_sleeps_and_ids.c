/* A filter also judges calls that a scheduler could answer without the kernel. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"

static void *body(void *arg)
{
	static const struct timespec moment = {0, 1000};
	refuse_call((int)(long)arg, EXDEV, 0);
	if ((long)arg == SYS_clock_nanosleep)
		FAILS(syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &moment, NULL), EXDEV);
	else
		FAILS(syscall((long)arg, &moment, NULL), EXDEV);
	return NULL;
}

int main(void)
{
	static const int calls[] = {SYS_gettid, SYS_sched_yield, SYS_nanosleep,
				    SYS_clock_nanosleep};
	for (int i = 0; i < 4; i++)
		join(spawn(body, calls[i]));
}
