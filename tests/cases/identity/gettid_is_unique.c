/* Each live thread has its own stable id, the same through gettid() and syscall(). Only main's
 * equals the pid, and the id of a thread that has ended stops being valid. */
#include "tests/cases/case.h"

enum { N = 200 };
static pid_t tids[N];
static pthread_barrier_t barrier;

static void *body(void *arg)
{
	pid_t tid = tids[(long)arg] = gettid();
	CHECK(tid > 0 && tid != getpid());
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < N; i++)
		CHECK(i == (long)arg || tids[i] != tid);
	OK(tgkill(getpid(), tids[((long)arg + 1) % N], 0));
	for (int round = 0; round < 10; round++) {
		reschedule(round);
		CHECK(gettid() == tid && syscall(SYS_gettid) == tid);
	}
	pthread_barrier_wait(&barrier);
	return NULL;
}

int main(void)
{
	OK(pthread_barrier_init(&barrier, NULL, N));
	run_all(N, body);
	CHECK(gettid() == getpid());
	AWAIT(tgkill(getpid(), tids[0], 0) == -1 && errno == ESRCH);
}
