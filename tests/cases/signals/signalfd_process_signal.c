/* A signal sent to the process and blocked everywhere makes a signalfd readable in epoll, the
 * way event loops receive SIGCHLD and SIGTERM. */
#include "tests/cases/case.h"
#include <sys/epoll.h>
#include <sys/signalfd.h>

static int received, stop;

static void *bystander(void *arg)
{
	while (!LOAD(stop))
		sleep_ms(2);
	return NULL;
}

static void *event_loop(void *arg)
{
	sigset_t set = only(SIGTERM);
	struct epoll_event event = {EPOLLIN};
	struct signalfd_siginfo info;
	int fd = signalfd(-1, &set, SFD_NONBLOCK), epoll = epoll_create1(0);
	OK(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	for (int i = 0; i < 10; i++) {
		CHECK(epoll_wait(epoll, &event, 1, 10000) == 1);
		CHECK(read(fd, &info, sizeof info) == sizeof info);
		CHECK(info.ssi_signo == SIGTERM && info.ssi_pid == getpid());
		ADD(received, 1);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[16];
	mask(SIG_BLOCK, SIGTERM);
	spawn_all(threads, 16, bystander);
	pthread_t loop = spawn(event_loop, 0);
	for (int i = 1; i <= 10; i++) {
		sleep_ms(5);
		OK(kill(getpid(), SIGTERM));
		AWAIT(LOAD(received) == i);
	}
	join(loop);
	STORE(stop, 1);
	join_all(threads, 16);
}
