/* A process whose other threads have all ended may enter a user or mount namespace. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"

static void new_user_namespace(void)
{
	OK(unshare(CLONE_NEWUSER));
}

static void rejoin_mount_namespace(void)
{
	OK(setns(open("/proc/self/ns/mnt", O_RDONLY), 0));
}

static void (*enter)(void);

static void enter_between_threads(void)
{
	run_echoes();
	settle();
	enter();
	run_echoes();
}

static void try_both(void)
{
	if (setns(open("/proc/self/ns/mnt", O_RDONLY), 0) || unshare(CLONE_NEWUSER))
		_exit(1);
}

int main(void)
{
	if (in_child(try_both) != 0)
		SKIP("namespaces are not allowed");
	enter = new_user_namespace;
	OK(in_child(enter_between_threads));
	enter = rejoin_mount_namespace;
	OK(in_child(enter_between_threads));
}
