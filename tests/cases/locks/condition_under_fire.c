/* Items pass through a queue by single signals, while time-outs and handlers keep ending and
 * interrupting the waits. A signal that is lost leaves the untimed threads waiting for ever. */
#include "tests/cases/case.h"

enum { PAIRS = 4, ITEMS = 20000, CAPACITY = 2 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t may_go_on[2] = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};
static int queued, finished, stopped;

static void *move_items(void *index)
{
	int consumes = (long)index % 2, impatient = (long)index < 2;
	for (int i = 0; i < ITEMS; i++) {
		OK(pthread_mutex_lock(&mutex));
		while (queued == (consumes ? 0 : CAPACITY)) {
			struct timespec now = after_ms(CLOCK_REALTIME, 0);
			if (impatient)
				pthread_cond_timedwait(&may_go_on[consumes], &mutex, &now);
			else
				OK(pthread_cond_wait(&may_go_on[consumes], &mutex));
		}
		queued += consumes ? -1 : 1;
		OK(pthread_mutex_unlock(&mutex));
		OK(pthread_cond_signal(&may_go_on[!consumes]));
	}
	ADD(finished, 1);
	AWAIT(LOAD(stopped));
	return NULL;
}

static void yield_in_handler(int sig)
{
	(void)sig;
	sched_yield();
}

int main(void)
{
	pthread_t threads[2 * PAIRS];
	on_signal(SIGUSR1, yield_in_handler, 0);
	spawn_all(threads, 2 * PAIRS, move_items);
	for (int round = 0; LOAD(finished) < 2 * PAIRS; round++) {
		OK(pthread_kill(threads[round % (2 * PAIRS)], SIGUSR1));
		reschedule(round % 16 != 0);
	}
	STORE(stopped, 1);
	join_all(threads, 2 * PAIRS);
	CHECK(queued == 0);
	return 0;
}
