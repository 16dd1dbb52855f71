/* A signal reaches the only waiter, even just as that one is being interrupted for a handler. */
#include "tests/cases/case.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static long waiting, asked, stop;

static void ignore(int sig)
{
	(void)sig;
}

static void *answer(void *unused)
{
	OK(pthread_mutex_lock(&mutex));
	for (long round = 1; !LOAD(stop); round++) {
		STORE(waiting, round);
		while (asked < round)
			OK(pthread_cond_wait(&cond, &mutex));
	}
	OK(pthread_mutex_unlock(&mutex));
	return unused;
}

int main(void)
{
	on_signal(SIGUSR1, ignore, 0);
	pthread_t waiter = spawn(answer, 0);
	int64_t end = now_ms() + 700;

	for (long round = 1; !stop; round++) {
		for (int64_t give_up = now_ms() + 5000; LOAD(waiting) < round;)
			CHECK(now_ms() < give_up);
		OK(pthread_mutex_lock(&mutex));
		asked = round;
		STORE(stop, now_ms() > end);
		OK(pthread_kill(waiter, SIGUSR1) || pthread_mutex_unlock(&mutex));
		for (volatile long delay = round * 7919 % (1 << round % 15); delay;
		     delay = delay - 1) {
		}
		OK(pthread_cond_signal(&cond));
	}
	join(waiter);
	return 0;
}
