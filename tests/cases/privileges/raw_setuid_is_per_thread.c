/* A raw setresuid changes only its thread and the threads that it creates. They never run as root
 * again, and no other thread loses root. */
#include "tests/cases/case.h"

enum { NOBODY = 65534 };
static void is_root(void)
{
	CHECK(geteuid() == 0);
}
static void is_nobody(void)
{
	CHECK(geteuid() == NOBODY);
	FAILS(chroot("/"), EPERM);
}

static void *heir(void *arg)
{
	keep_checking(is_nobody);
	return NULL;
}

static void *dropper(void *arg)
{
	OK(syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY));
	run_all(3, heir);
	return heir(NULL);
}

int main(void)
{
	if (geteuid() != 0)
		SKIP("needs root");
	struct crowd *crowd = start_crowd(is_root);
	run_all(3, dropper);
	keep_checking(is_root);
	stop_crowd(crowd);
}
