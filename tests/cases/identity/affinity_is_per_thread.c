/* Affinity set at creation or later is reported back for that thread, and leaves other threads'
 * affinity alone. */
#include "tests/cases/case.h"

enum { N = 24 };
static cpu_set_t all, single;

static void *body(void *arg)
{
	long how = (long)arg % 3;
	if (how == 1)
		OK(sched_setaffinity(0, sizeof single, &single));
	for (int round = 0; round < 20; round++) {
		cpu_set_t now;
		reschedule(round);
		OK(pthread_getaffinity_np(pthread_self(), sizeof now, &now));
		CHECK(CPU_EQUAL(&now, how ? &single : &all));
		CHECK(CPU_ISSET(sched_getcpu(), &all));
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	pthread_attr_t pinned;
	OK(sched_getaffinity(0, sizeof all, &all));
	CPU_SET(sched_getcpu(), &single);
	OK(pthread_attr_init(&pinned));
	OK(pthread_attr_setaffinity_np(&pinned, sizeof single, &single));
	for (long i = 0; i < N; i++)
		OK(pthread_create(&threads[i], i % 3 == 2 ? &pinned : NULL, body, (void *)i));
	join_all(threads, N);
	body(0);
}
