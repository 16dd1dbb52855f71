/* When a filter kills the only thread that is left, the process dies by SIGSYS. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"

static int flags;

static void offend(void)
{
	stop_crowd(start_crowd(NULL));
	settle();
	install_filter((int[]){SYS_getppid, SUBSTITUTE_CALLS, -1}, SECCOMP_RET_KILL_THREAD,
		       SECCOMP_RET_ALLOW, flags);
	getppid();
}

int main(void)
{
	CHECK(in_child(offend) == -SIGSYS);
	flags = SECCOMP_FILTER_FLAG_TSYNC;
	CHECK(in_child(offend) == -SIGSYS);
}
