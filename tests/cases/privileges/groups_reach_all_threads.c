/* setgroups and setgid reach every thread, even one that has its own affinity or waits in the
 * kernel. */
#include "tests/cases/case.h"
#include <grp.h>

enum { N = 9, GROUP = 4321 };
static int fds[2], ready;

static void has_group(void)
{
	gid_t groups[2];
	CHECK(getegid() == GROUP && getgroups(2, groups) == 1 && groups[0] == GROUP + 1);
}

static void *body(void *arg)
{
	if ((long)arg % 3 == 1)
		confine_to_this_cpu();
	pid_t child = (long)arg % 3 == 2 ? checked_fork() : -1;
	if (child == 0)
		_exit(get_byte(fds[0]));
	ADD(ready, 1);
	OK(child > 0 ? reap(child) : get_byte(fds[0]));
	keep_checking(has_group);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	if (geteuid() != 0)
		SKIP("needs root");
	OK(pipe(fds));
	spawn_all(threads, N, body);
	AWAIT(LOAD(ready) == N);
	settle();
	OK(setgroups(1, (gid_t[]){GROUP + 1}) || setgid(GROUP));
	for (int i = 0; i < N; i++)
		put_byte(fds[1], 0);
	join_all(threads, N);
}
