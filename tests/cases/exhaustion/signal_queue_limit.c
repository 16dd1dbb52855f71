/* At RLIMIT_SIGPENDING queueing a real-time signal to a thread gives EAGAIN, loses none of those
 * accepted, and works again afterwards. */
#include "tests/cases/case.h"

enum { MOST = 100000 };

static void *body(void *arg)
{
	sigset_t set = only(SIGRTMIN);
	for (int round = 0; round < 2; round++) {
		siginfo_t info;
		int queued = 1, error;
		/* The count is shared with the user's other processes, which may have filled it. */
		AWAIT(pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){0}) == 0);
		while (!(
			error = pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){queued})))
			CHECK(++queued < MOST);
		CHECK(error == EAGAIN && queued <= (long)arg);
		for (int i = 0; i < queued; i++)
			CHECK(sigwaitinfo(&set, &info) == SIGRTMIN && info.si_value.sival_int == i);
		CHECK(!is_pending(SIGRTMIN));
	}

	return NULL;
}

int main(void)
{
	long limit = 1000;
	set_limit(RLIMIT_SIGPENDING, limit);
	mask(SIG_BLOCK, SIGRTMIN);
	join(spawn(body, limit));
}
