/* A thread that drops its capabilities never has them again, and the others keep theirs. */
#include "tests/cases/case.h"
#include <linux/capability.h>

static unsigned effective(pid_t tid)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, tid};
	struct __user_cap_data_struct data[2];
	OK(syscall(SYS_capget, &header, data));
	return data[0].effective;
}

static void capable(void)
{
	CHECK(effective(0) && effective(gettid()));
}
static void incapable(void)
{
	CHECK(!effective(0) && !effective(gettid()));
}
static void *dropper(void *arg)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3,
						  (long)arg % 2 ? gettid() : 0};
	struct __user_cap_data_struct none[2] = {{0}};
	OK(syscall(SYS_capset, &header, none));
	keep_checking(incapable);
	OK(in_child(incapable));
	return NULL;
}

int main(void)
{
	if (!effective(0))
		SKIP("needs capabilities");
	struct crowd *crowd = start_crowd(capable);
	run_all(4, dropper);
	stop_crowd(crowd);
}
