/* After mlockall, threads start and work, and no reserve of stacks has been paged in. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/proc.h"

int main(void)
{
	set_default_stack_size(128 << 10);
	if (geteuid() != 0)
		SKIP("needs root, to lock any amount of memory");
	run_echoes();
	if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
		SKIP("needs CAP_IPC_LOCK");
	run_all(24, talk_to_echo);
	CHECK(memory_kib() < 64 << 10);
}
