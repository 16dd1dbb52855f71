/* A stack overflow dies by SIGSEGV, in main and in other threads, on new and on reused stacks, and
 * also when there is a handler with no stack to run on. */
#include "tests/cases/case.h"

static volatile int bottomless = 1;
static int variant;
static void handler(int sig)
{
	_exit(3);
}
static __attribute__((noinline)) int descend(void)
{
	volatile char frame[256];
	frame[0] = 1;
	return (bottomless ? descend() : 0) + frame[0];
}

static void *body(void *overflows)
{
	return overflows ? (void *)(long)descend() : NULL;
}
static void overflow(void)
{
	set_limit(RLIMIT_STACK, 1 << 20);
	if (variant > 0)
		join(spawn(body, 0));
	if (variant == 2)
		on_signal(SIGSEGV, handler, 0);
	if (variant == 3)
		descend();
	join(spawn(body, 1));
}

int main(void)
{
	for (variant = 0; variant < 4; variant++)
		CHECK(in_child(overflow) == -SIGSEGV);
}
