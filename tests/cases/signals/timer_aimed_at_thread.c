/* A SIGEV_THREAD_ID timer signals that thread, with the timer's value, again and again. */
#include "tests/cases/case.h"

static __thread long me;
static __thread volatile int calls;

static void handler(int sig, siginfo_t *info, void *context)
{
	CHECK(info->si_code == SI_TIMER && info->si_value.sival_int == me);
	ADD(calls, 1);
}

static void *body(void *arg)
{
	me = (long)arg + 1;
	timer_t timer = start_thread_timer(CLOCK_MONOTONIC, SIGRTMIN, me, 5);
	while (LOAD(calls) < 3)
		if (me % 2)
			pause();
	OK(timer_delete(timer));
	return NULL;
}

int main(void)
{
	on_siginfo(SIGRTMIN, handler, 0);
	run_all(12, body);
}
