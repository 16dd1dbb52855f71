/* A thread that enters a new namespace stays in it, sees it in /proc/thread-self, and takes nobody
 * along. */
#include "tests/cases/case.h"
#include <sys/utsname.h>

static int is_inside(void)
{
	struct utsname names;
	OK(uname(&names));
	return strcmp(names.nodename, "inside-the-case") == 0;
}

static void inside(void)
{
	CHECK(is_inside());
}
static void outside(void)
{
	CHECK(!is_inside());
}
static void *body(void *arg)
{
	struct stat mine, mains;
	if (unshare(CLONE_NEWUTS) != 0)
		SKIP("needs CAP_SYS_ADMIN");
	OK(stat("/proc/thread-self/ns/uts", &mine) || stat("/proc/self/ns/uts", &mains));
	CHECK(mine.st_ino != mains.st_ino);
	/* The namespace is known to be a new one, so this cannot rename the machine. */
	OK(sethostname("inside-the-case", 15));
	keep_checking(inside);
	return NULL;
}

int main(void)
{
	struct crowd *crowd = start_crowd(outside);
	run_all(3, body);
	stop_crowd(crowd);
}
