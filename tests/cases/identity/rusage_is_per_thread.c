/* RUSAGE_THREAD counts the caller's CPU time alone, and RUSAGE_SELF everyone's. */
#include "tests/cases/case.h"

enum { N = 8, WORK_US = 40000 };
static pthread_barrier_t barrier;

static long used_us(__rusage_who_t who)
{
	struct rusage usage;
	OK(getrusage(who, &usage));
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
	       usage.ru_stime.tv_usec;
}

static void *body(void *arg)
{
	int works = (long)arg % 2;
	while (works && used_us(RUSAGE_THREAD) < WORK_US)
		burn_ms(1);
	pthread_barrier_wait(&barrier);
	CHECK((used_us(RUSAGE_THREAD) >= WORK_US) == works);
	return NULL;
}

int main(void)
{
	OK(pthread_barrier_init(&barrier, NULL, N));
	run_all(N, body);
	CHECK(used_us(RUSAGE_THREAD) < WORK_US && used_us(RUSAGE_SELF) >= N / 2 * WORK_US);
}
