/* Blocked signals such as SIGSYS and SIGBUS stay pending across an exec, and across a failed one.
 */
#include "tests/cases/case.h"
#include "tests/cases/relaunch.h"

static int handled;

static void count(int sig)
{
	handled++;
}

static void *replace_process(void *arg)
{
	OK(raise(SIGSYS) || raise(SIGTRAP) || kill(getpid(), SIGBUS));
	FAILS(execl("/", "none", NULL), EACCES);
	mask(SIG_UNBLOCK, SIGTRAP);
	CHECK(handled == 1);
	exec_self((char *[]){NULL});
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		CHECK(is_pending(SIGSYS) && is_pending(SIGBUS) && !is_pending(SIGTRAP));
		return 0;
	}
	on_signal(SIGTRAP, count, 0);
	mask(SIG_BLOCK, SIGSYS);
	mask(SIG_BLOCK, SIGBUS);
	mask(SIG_BLOCK, SIGTRAP);
	join(spawn(replace_process, 0));
	return 1;
}
