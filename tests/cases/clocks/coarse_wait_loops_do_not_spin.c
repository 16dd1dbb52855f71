/*
 * In coarse mode, the loops that programs write around a deadline make one call, where a clock
 * that moved only by ticks would have them go round until the next.
 * @env MNTHREAD_CLOCK=coarse
 */
#include "tests/cases/clocks/clocks.h"

enum { ROUNDS = 50, WAIT_NS = 300000 };

/* As std::condition_variable::wait_until does, it trusts the clock and not the result. */
static int calls_until_deadline(void)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
	struct timespec deadline = from_ns(clock_ns(CLOCK_MONOTONIC) + WAIT_NS);
	int calls = 0;

	OK(pthread_mutex_lock(&mutex));
	for (; clock_ns(CLOCK_MONOTONIC) < to_ns(deadline); calls++)
		pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &deadline);
	OK(pthread_mutex_unlock(&mutex));
	return calls;
}

/* As an event loop does, it waits for whatever time is left. */
static int calls_for_remainder(void)
{
	int64_t deadline = clock_ns(CLOCK_MONOTONIC) + WAIT_NS, left;
	int calls = 0;

	for (; (left = deadline - clock_ns(CLOCK_MONOTONIC)) > 0; calls++)
		OK(ppoll(NULL, 0, &(struct timespec){0, left}, NULL));
	return calls;
}

static void *body(void *argument)
{
	for (int round = 0; round < ROUNDS; round++) {
		CHECK(calls_until_deadline() <= 1);
		CHECK(calls_for_remainder() <= 1);
	}
	return argument;
}

int main(void)
{
	run_all(1, body);
	run_all(8, body);
}
