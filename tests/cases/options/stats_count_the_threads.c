/* The stats file appears while the program runs, under its pid, and shows many threads on few
 * kernel threads.
 * @preloaded-only
 * @env MNTHREAD_STATS=stats.%p MNTHREAD_WORKERS=2
 */
#include "tests/cases/case.h"
#include "tests/cases/proc.h"

enum { N = 500 };
static pthread_barrier_t barrier;

static void *body(void *arg)
{
	pthread_barrier_wait(&barrier);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	char path[32];
	snprintf(path, sizeof path, "stats.%d", getpid());
	OK(pthread_barrier_init(&barrier, NULL, N + 1));
	spawn_all(threads, N, body);
	AWAIT(access(path, F_OK) == 0 && number_in(path, "\nthreads_live ") == N + 1);
	CHECK(number_in(path, "format_version ") == 1 && number_in(path, "\npid ") == getpid());
	CHECK(number_in(path, "\nactive ") == 1 && number_in(path, "\nthreads_pinned ") == 0);
	CHECK(number_in(path, "\nthreads_created_total ") >= N);
	CHECK(number_in(path, "\nkernel_threads ") < N / 10);
	pthread_barrier_wait(&barrier);
	join_all(threads, N);
}
