/* SS_AUTODISARM clears the alternate stack during a handler and brings it back afterwards. Without
 * it, the handler is told that it is on the stack, and may not change it. */
#include "tests/cases/case.h"

enum { AUTODISARM = INT_MIN, SIZE = 65536 };
static __thread stack_t mine;
static __thread volatile int calls;

static void handler(int sig)
{
	stack_t now;
	CHECK((size_t)((char *)&now - (char *)mine.ss_sp) < SIZE);
	reschedule(calls++);
	OK(sigaltstack(NULL, &now));
	CHECK(now.ss_flags == (mine.ss_flags ? SS_DISABLE : SS_ONSTACK));
	if (!mine.ss_flags)
		FAILS(sigaltstack(&mine, NULL), EPERM);
}

static void *body(void *arg)
{
	stack_t now;
	mine = (stack_t){malloc(SIZE), (long)arg % 2 ? AUTODISARM : 0, SIZE};
	OK(sigaltstack(&mine, &now));
	CHECK(now.ss_flags == SS_DISABLE);
	for (int round = 1; round <= 4; round++) {
		OK(raise(SIGUSR1));
		OK(sigaltstack(NULL, &now));
		CHECK(calls == round && now.ss_sp == mine.ss_sp && now.ss_flags == mine.ss_flags);
	}

	FAILS(sigaltstack(&(stack_t){mine.ss_sp, 0, 100}, NULL), ENOMEM);
	return NULL;
}

int main(void)
{
	on_signal(SIGUSR1, handler, SA_ONSTACK);
	run_all(16, body);
}
