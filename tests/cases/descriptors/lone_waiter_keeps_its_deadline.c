/* A signal that a lone waiter has blocked does not start its time-out again. */
#include "tests/cases/case.h"

#include <sys/epoll.h>
#include <sys/signalfd.h>

enum { ROUNDS = 40, TIME_OUT_MS = 600, SIGNAL_AT_MS = 500, BYTE_AT_MS = 1000 };

static int pair[2], conversed;

static void *converse(void *unused)
{
	struct epoll_event event = {.events = EPOLLIN};
	int poller = epoll_create1(0);
	OK(epoll_ctl(poller, EPOLL_CTL_ADD, pair[0], &event));
	for (int round = 0; round < ROUNDS; round++) {
		put_byte(pair[0], 'a');
		CHECK(epoll_wait(poller, &event, 1, -1) == 1 && get_byte(pair[0]) == 'a');
	}
	STORE(conversed, 1);
	CHECK(epoll_wait(poller, &event, 1, TIME_OUT_MS) == 0);
	return unused;
}

int main(void)
{
	sigset_t set = only(SIGUSR1);
	OK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	pid_t child = checked_fork();
	if (!child) {
		for (int round = 0; round < ROUNDS; round++) {
			char byte = get_byte(pair[1]);
			usleep(100);
			put_byte(pair[1], byte);
		}
		_exit(0);
	}
	mask(SIG_BLOCK, SIGUSR1);
	CHECK(signalfd(-1, &set, 0) >= 0); /* which makes the library look at the signal */

	pthread_t waiter = spawn(converse, 0);
	while (!LOAD(conversed))
		sleep_ms(20); /* seldom, so as to leave it alone */
	sleep_ms(SIGNAL_AT_MS);
	OK(pthread_kill(waiter, SIGUSR1));
	struct timespec until = after_ms(CLOCK_REALTIME, BYTE_AT_MS - SIGNAL_AT_MS);
	if (pthread_timedjoin_np(waiter, NULL, &until) != 0) {
		put_byte(pair[1], 'b');
		join(waiter);
	}
	return reap(child);
}
