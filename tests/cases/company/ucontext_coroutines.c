/* Coroutines on small stacks of their own can block, be preempted and move between threads, and
 * carry their signal masks with them. */
#include "tests/cases/case.h"
#include <ucontext.h>

enum { N = 8, STACK = 16384, ROUNDS = 6 };
static struct {
	ucontext_t context, caller;
	pid_t runner;
	int steps;
} coroutines[N];
static pthread_barrier_t barrier;

static void coroutine(int id)
{
	mask(SIG_BLOCK, SIGUSR1);
	for (;;) {
		reschedule(coroutines[id].steps++);
		burn_ms(coroutines[id].steps == 3 ? 25 : 0);
		CHECK(gettid() == coroutines[id].runner && is_blocked(SIGUSR1));
		OK(swapcontext(&coroutines[id].context, &coroutines[id].caller));
	}
}

static void resume(int id)
{
	coroutines[id].runner = gettid();
	OK(swapcontext(&coroutines[id].caller, &coroutines[id].context));
}

static void *body(void *arg)
{
	for (int round = 0; round < ROUNDS; round++) {
		resume(((long)arg + round) % N);
		CHECK(!is_blocked(SIGUSR1));
		pthread_barrier_wait(&barrier);
	}

	return NULL;
}

int main(void)
{
	for (int i = 0; i < N; i++) {
		OK(getcontext(&coroutines[i].context));
		coroutines[i].context.uc_stack = (stack_t){malloc(STACK), 0, STACK};
		makecontext(&coroutines[i].context, (void (*)(void))coroutine, 1, i);
	}

	OK(pthread_barrier_init(&barrier, NULL, N));
	run_all(N, body);
	for (int i = 0; i < N; i++)
		CHECK(coroutines[i].steps == ROUNDS);
}
