/* A filter that kills only the calling thread lets it be joined, and the others go on. It may be
 * the thread's own or everybody's, and may or may not forbid calls that a scheduler makes. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"

enum scope { OWN, SYNCHRONISED, INHERITED, SCOPES };
static const int narrow[] = {SYS_getppid, SYS_fork, -1};
static const int wide[] = {SYS_getppid, SYS_fork, SUBSTITUTE_CALLS, -1};
static const int *calls;
static enum scope scope;
static pthread_t first;

static void restrict_calls(int flags)
{
	install_filter(calls, SECCOMP_RET_KILL_THREAD, SECCOMP_RET_ALLOW, flags);
}

static void *offend(void *call)
{
	if (scope == OWN)
		restrict_calls(0);
	syscall((long)call);
	_exit(1);
}

static void *outlive_main(void *arg)
{
	join(first);
	_exit(0);
}

static void lose_threads(void)
{
	if (scope == INHERITED)
		restrict_calls(0);
	struct crowd *crowd = start_crowd(NULL);
	if (scope == SYNCHRONISED)
		restrict_calls(SECCOMP_FILTER_FLAG_TSYNC);
	join(spawn(offend, SYS_fork));
	stop_crowd(crowd);
	first = pthread_self();
	spawn(outlive_main, 0);
	offend((void *)SYS_getppid);
}

int main(void)
{
	for (scope = OWN; scope < SCOPES; scope++) {
		calls = narrow;
		OK(in_child(lose_threads));
		calls = wide;
		if (scope != INHERITED)
			OK(in_child(lose_threads));
	}
}
