/* sa_mask holds only during the handler. The context shows the interrupted mask, and the mask that
 * the handler leaves in the context is the one that the thread gets back. */
#include "tests/cases/case.h"

static void handler(int sig, siginfo_t *info, void *context)
{
	sigset_t *saved = &((ucontext_t *)context)->uc_sigmask;
	reschedule(0);
	CHECK(is_blocked(SIGUSR1) && is_blocked(SIGUSR2) && is_blocked(SIGHUP));
	CHECK(sigismember(saved, SIGHUP) && !sigismember(saved, SIGUSR1) &&
	      !sigismember(saved, SIGUSR2));
	sigdelset(saved, SIGHUP);
	sigaddset(saved, SIGTERM);
}

static void *body(void *arg)
{
	mask(SIG_BLOCK, SIGHUP);
	OK(raise(SIGUSR1));
	CHECK(!is_blocked(SIGUSR1) && !is_blocked(SIGUSR2) && !is_blocked(SIGHUP) &&
	      is_blocked(SIGTERM));
	return NULL;
}

int main(void)
{
	struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
	action.sa_mask = only(SIGUSR2);
	OK(sigaction(SIGUSR1, &action, NULL));
	run_all(16, body);
	CHECK(!is_blocked(SIGTERM));
}
