/* F_SETOWN_EX sends a descriptor's signal to one thread, and F_GETOWN_EX names that thread. */
#include "tests/cases/case.h"

enum { N = 8 };
static int pipes[N][2], ready;
static __thread int signalled_fd;
static void handler(int sig, siginfo_t *info, void *context)
{
	STORE(signalled_fd, info->si_fd);
}
static void *body(void *arg)
{
	int fd = pipes[(long)arg][0];
	struct f_owner_ex owner = {F_OWNER_TID, gettid()}, seen;
	OK(fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETSIG, SIGRTMIN) ||
	   fcntl(fd, F_SETFL, O_ASYNC));
	OK(fcntl(fd, F_GETOWN_EX, &seen));
	CHECK(seen.type == F_OWNER_TID && seen.pid == gettid());
	ADD(ready, 1);
	AWAIT(LOAD(signalled_fd));
	CHECK(signalled_fd == fd);
	OK(close(fd));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	on_siginfo(SIGRTMIN, handler, 0);
	for (int i = 0; i < N; i++)
		OK(pipe(pipes[i]));
	spawn_all(threads, N, body);
	AWAIT(LOAD(ready) == N);
	for (int i = 0; i < N; i++)
		put_byte(pipes[i][1], 'x');
	join_all(threads, N);
}
