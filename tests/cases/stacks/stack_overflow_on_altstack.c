/* Each thread has its own alternate signal stack. Overflowing the thread stack runs the handler
 * there, and it can sleep and then siglongjmp back, again and again. */
#include "tests/cases/case.h"
#include <setjmp.h>

enum { N = 16, ALT_SIZE = 64 << 10 };
static __thread sigjmp_buf recovery;
static __thread char *alt;

static void handler(int sig)
{
	stack_t now;
	usleep(1000);
	OK(sigaltstack(NULL, &now));
	CHECK(now.ss_sp == alt && now.ss_flags == SS_ONSTACK);
	CHECK((char *)&now > alt && (char *)&now < alt + ALT_SIZE);
	siglongjmp(recovery, 1);
}

static int recurse(volatile char *above, long depth)
{
	volatile char frame[200] = {*above};
	return depth ? recurse(frame, depth - 1) + frame[0] : 0;
}

static void *body(void *arg)
{
	stack_t old, mine = {.ss_sp = alt = malloc(ALT_SIZE), .ss_size = ALT_SIZE};
	OK(sigaltstack(&mine, &old));
	CHECK(old.ss_flags == SS_DISABLE);
	for (volatile int round = 0; round < 5; round++) {
		reschedule(round);
		if (!sigsetjmp(recovery, 1))
			CHECK(recurse("", LONG_MAX) && !"the stack never ended");
		CHECK(!is_blocked(SIGSEGV));
	}
	return NULL;
}

int main(void)
{
	pthread_attr_t attr;
	OK(pthread_attr_init(&attr));
	OK(pthread_attr_setstacksize(&attr, 256 << 10));
	OK(pthread_setattr_default_np(&attr));
	on_signal(SIGSEGV, handler, SA_ONSTACK);
	run_all(N, body);
}
