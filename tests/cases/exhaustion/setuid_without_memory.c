/* With no address space left, set*id still works, and exec still fails for its own reasons. */
#include "tests/cases/case.h"

int main(void)
{
	struct crowd *crowd = start_crowd(NULL);
	settle();
	rlim_t before = set_limit(RLIMIT_AS, 0);
	OK(seteuid(geteuid()));
	FAILS(execl("/", "none", NULL), EACCES);
	set_limit(RLIMIT_AS, before);
	stop_crowd(crowd);
}
