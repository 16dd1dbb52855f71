/* A thread that is off the CPU in the middle of a call is not charged what others used before.
 * @env MNTHREAD_WORKERS=1
 */
#include "tests/cases/case.h"

enum { ROUNDS = 100, SHORT_TURNS = 12, TURN_NS = 30000 };
static sem_t turn[2], work, done;
static int64_t workers_ns;

static void spin(void)
{
	for (int64_t end = clock_ns(CLOCK_MONOTONIC) + TURN_NS; clock_ns(CLOCK_MONOTONIC) < end;)
		continue;
}

/* Two of these hand a turn back and forth, so that their slices are short. */
static void *take_turns(void *arg)
{
	long self = (long)arg;
	for (int round = 0; round < ROUNDS; round++) {
		if (!self)
			OK(sem_wait(&work));
		for (int i = 0; i < SHORT_TURNS; i++) {
			OK(sem_wait(&turn[self]));
			spin();
			OK(sem_post(&turn[!self]));
		}
		if (self)
			OK(sem_post(&done));
	}
	ADD(workers_ns, clock_ns(CLOCK_THREAD_CPUTIME_ID));
	return NULL;
}

int main(void)
{
	pthread_t threads[2];
	OK(sem_init(&turn[0], 0, 1) || sem_init(&turn[1], 0, 0));
	OK(sem_init(&work, 0, 0) || sem_init(&done, 0, 0));
	spawn_all(threads, 2, take_turns);
	int64_t before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	for (int round = 0; round < ROUNDS; round++) {
		OK(sem_post(&work) || sem_wait(&done));
		OK(clock_nanosleep(CLOCK_BOOTTIME, 0, &(struct timespec){0, 1000000}, NULL));
	}

	int64_t own_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - before;
	join_all(threads, 2);
	CHECK(own_ns + workers_ns <= clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 10 * 12);
}
