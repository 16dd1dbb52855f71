/* SECCOMP_RET_TRAP runs the program's SIGSYS handler, which can supply the call's result. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"

static __thread long me;

static void handler(int sig, siginfo_t *info, void *context)
{
	CHECK(info->si_syscall == SYS_getpgid && info->si_errno == 7);
	((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = me;
}

static void emulated(void)
{
	CHECK(syscall(SYS_getpgid, 0) == me);
}
static void *body(void *arg)
{
	me = 1000 + (long)arg;
	install_filter((int[]){SYS_getpgid, -1}, SECCOMP_RET_TRAP | 7, SECCOMP_RET_ALLOW, 0);
	keep_checking(emulated);
	return NULL;
}

int main(void)
{
	on_siginfo(SIGSYS, handler, 0);
	run_all(4, body);
}
