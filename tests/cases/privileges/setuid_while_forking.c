/* Changes of user id go through while other threads fork, spawn, signal and block. */
#include "tests/cases/case.h"

static int stop;

static void *fork_often(void *how)
{
	while (!LOAD(stop)) {
		pid_t child = (long)how % 2 ? vfork() : (pid_t)syscall(SYS_fork);
		if (child == 0)
			_exit(0);
		OK(reap(child));
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[4];
	struct crowd *crowd = start_crowd(NULL);
	spawn_all(threads, 4, fork_often);
	for (int64_t end = now_ms() + 700; now_ms() < end;)
		OK(seteuid(geteuid()));
	STORE(stop, 1);
	join_all(threads, 4);
	stop_crowd(crowd);
}
