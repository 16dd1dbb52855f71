/* A fault whose signal the thread has blocked kills the process without running the handler. */
#include "tests/cases/case.h"

static int *volatile nowhere;
static void handler(int sig)
{
	_exit(3);
}
static void *body(void *arg)
{
	mask(SIG_BLOCK, SIGSEGV);
	*nowhere = 1;
	return NULL;
}

static void crash(void)
{
	on_signal(SIGSEGV, handler, 0);
	join(spawn(body, 0));
}

int main(void)
{
	CHECK(in_child(crash) == -SIGSEGV);
}
