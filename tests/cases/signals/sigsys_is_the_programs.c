/* The program may handle, block or ignore SIGSYS and still use its own syscall instructions. */
#include "tests/cases/case.h"
#include "x86/syscall.h"

static __thread volatile int calls;

static void handler(int sig, siginfo_t *info, void *context)
{
	CHECK(info->si_code == SI_TKILL && sys(SYS_gettid) == gettid());
	calls++;
}

static void *body(void *ignored)
{
	CHECK(sys(SYS_gettid) == gettid() && calls == 0);
	mask(SIG_BLOCK, SIGSYS);
	OK(raise(SIGSYS));
	CHECK(sys(SYS_gettid) == gettid() && calls == 0);
	mask(SIG_UNBLOCK, SIGSYS);
	CHECK(sys(SYS_gettid) == gettid() && calls == !ignored);
	return NULL;
}

static void die_by_default(void)
{
	on_signal(SIGSYS, SIG_DFL, 0);
	join(spawn(body, 0));
}

int main(void)
{
	on_siginfo(SIGSYS, handler, 0);
	join(spawn(body, 0));
	on_signal(SIGSYS, SIG_IGN, 0);
	join(spawn(body, 1));
	CHECK(in_child(die_by_default) == -SIGSYS);
}
