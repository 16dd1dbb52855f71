/* A signal aimed at a thread makes a signalfd readable in that thread's poll, select or
 * epoll_wait, and in no other thread's. */
#include "tests/cases/case.h"
#include <sys/epoll.h>
#include <sys/signalfd.h>

enum { N = 6 };
static int fd;

static void *body(void *arg)
{
	struct signalfd_siginfo info;
	struct epoll_event event = {.events = EPOLLIN};
	if ((long)arg % 3 == 0) {
		CHECK(poll(&(struct pollfd){fd, POLLIN, 0}, 1, -1) == 1);
	} else if ((long)arg % 3 == 1) {
		fd_set set;
		FD_ZERO(&set);
		FD_SET(fd, &set);
		CHECK(select(fd + 1, &set, NULL, NULL, NULL) == 1);
	} else {
		int epoll = epoll_create1(0);
		OK(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
		CHECK(epoll_wait(epoll, &event, 1, -1) == 1);
	}

	CHECK(read(fd, &info, sizeof info) == sizeof info && info.ssi_int == (long)arg);
	OK(poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	sigset_t set = only(SIGUSR1);
	mask(SIG_BLOCK, SIGUSR1);
	fd = signalfd(-1, &set, SFD_NONBLOCK);
	spawn_all(threads, N, body);
	settle();
	for (int i = 0; i < N; i++) {
		OK(pthread_sigqueue(threads[i], SIGUSR1, (union sigval){i}));
		OK(poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0));
		join(threads[i]);
	}
}
