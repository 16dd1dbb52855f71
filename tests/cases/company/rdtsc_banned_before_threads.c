/* A program that makes rdtsc fault before its first thread can start threads, which inherit that.
 * @fallback
 */
#include "tests/cases/case.h"

static void *check_ban(void *arg)
{
	int mode;
	OK(usleep(1000) || prctl(PR_GET_TSC, &mode));
	CHECK(mode == PR_TSC_SIGSEGV);
	return NULL;
}

int main(void)
{
	OK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV));
	run_all(4, check_ban);
}
