/* After a spike of threads that each dirtied much of their stack, the memory goes back.
 * Many processors have many caches to empty.
 * @env MNTHREAD_WORKERS=16
 */
#include "tests/cases/case.h"
#include "tests/cases/proc.h"

enum { N = 1000, DIRTY_KIB = 128 };
static pthread_barrier_t barrier;

static void *body(void *arg)
{
	char frame[DIRTY_KIB << 10];
	explicit_bzero(frame, sizeof frame);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	long before = memory_kib();
	OK(pthread_barrier_init(&barrier, NULL, N + 1));
	spawn_all(threads, N, body);
	pthread_barrier_wait(&barrier);
	CHECK(memory_kib() - before > N * DIRTY_KIB * 9 / 10);
	pthread_barrier_wait(&barrier);
	join_all(threads, N);
	AWAIT(memory_kib() - before < N * DIRTY_KIB / 8);
}
