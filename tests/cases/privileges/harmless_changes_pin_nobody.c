/* Threads go on sharing kernel threads after calls that fail or change nothing, after a harmless
 * filter for all, and after the only thread has changed its privileges.
 * @preloaded-only
 */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"
#include "tests/cases/proc.h"
#include <sys/personality.h>

enum { N = 100 };
static pthread_barrier_t barrier;

static void *body(void *arg)
{
	pthread_barrier_wait(&barrier);
	CHECK(number_in("/proc/self/status", "\nThreads:") < N);
	pthread_barrier_wait(&barrier);
	return NULL;
}

int main(void)
{
	struct sock_fprog empty = {0};
	OK(pthread_barrier_init(&barrier, NULL, N));
	struct crowd *crowd = start_crowd(NULL);
	FAILS(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL), EINVAL);
	FAILS(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &empty),
	      EINVAL);
	CHECK(syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0) == -1);
	CHECK(personality(personality(0xffffffff)) != -1);
	syscall(SYS_set_mempolicy, 0, NULL, 0); /* the default; not every kernel has the call */
	run_all(N, body);
	refuse_call(SYS_getpgid, EXDEV, SECCOMP_FILTER_FLAG_TSYNC);
	stop_crowd(crowd);
	run_all(N, body);
	OK(prctl(PR_SET_KEEPCAPS, 1));
	run_all(N, body);
}
