/* After unshare(CLONE_FS) a thread has a working directory of its own. */
#include "tests/cases/case.h"

static void is_in(const char *expected)
{
	char path[PATH_MAX];
	CHECK(getcwd(path, sizeof path));
	OK(strcmp(path, expected));
}

static void at_root(void)
{
	is_in("/");
}
static void at_dev(void)
{
	is_in("/dev");
}
static void *body(void *arg)
{
	if (unshare(CLONE_FS) != 0)
		SKIP("unshare is not allowed");
	OK(chdir("/dev"));
	keep_checking(at_dev);
	return NULL;
}

int main(void)
{
	OK(chdir("/"));
	struct crowd *crowd = start_crowd(at_root);
	run_all(3, body);
	stop_crowd(crowd);
}
