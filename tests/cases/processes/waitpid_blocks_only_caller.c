/* Many threads wait for children that exit only after the main thread has run again. A thread
 * may wait for a child that another thread forked. */
#include "tests/cases/case.h"

enum { N = 32 };
static pid_t children[N];

static void *waiter(void *arg)
{
	long id = (long)arg;
	siginfo_t info;
	if (id % 2) {
		OK(waitid(P_PID, children[id], &info, WEXITED | WNOWAIT));
		CHECK(info.si_pid == children[id] && info.si_status == id);
	}
	CHECK(reap(children[id]) == id);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	int gate[2];
	char byte;
	OK(pipe(gate));
	for (int i = 0; i < N; i++) {
		if ((children[i] = checked_fork()) == 0) {
			close(gate[1]);
			_exit(read(gate[0], &byte, 1) == 0 ? i : 100);
		}
	}
	spawn_all(threads, N, waiter);
	settle();
	OK(close(gate[1]));
	join_all(threads, N);
	FAILS(wait(NULL), ECHILD);
}
