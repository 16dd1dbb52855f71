/* Reading a signalfd returns the signals aimed at the reading thread and no other's. */
#include "tests/cases/case.h"
#include <sys/signalfd.h>

enum { N = 16 };
static int fd;

static void *reader(void *arg)
{
	struct signalfd_siginfo info;
	CHECK(read(fd, &info, sizeof info) == sizeof info);
	CHECK(info.ssi_signo == SIGUSR1 && info.ssi_int == (long)arg);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	sigset_t set = only(SIGUSR1);
	mask(SIG_BLOCK, SIGUSR1);
	CHECK((fd = signalfd(-1, &set, 0)) >= 0);
	spawn_all(threads, N, reader);
	settle();
	for (int i = N - 1; i >= 0; i--)
		OK(pthread_sigqueue(threads[i], SIGUSR1, (union sigval){.sival_int = i}));
	join_all(threads, N);
}
