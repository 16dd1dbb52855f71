/* An edge wakes one of the threads in epoll_wait, once. A one-shot entry is silent until it is
 * armed again, which wakes a thread that is already waiting. */
#include "tests/cases/case.h"
#include <sys/epoll.h>

enum { N = 4 };
static int epoll, woken;

static void *waiter(void *arg)
{
	struct epoll_event event;
	CHECK(epoll_wait(epoll, &event, 1, -1) == 1 && event.data.u32 == 7);
	ADD(woken, 1);
	return NULL;
}

static void expect_woken(int count)
{
	AWAIT(LOAD(woken) >= count);
	sleep_ms(30);
	CHECK(LOAD(woken) == count);
}

int main(void)
{
	pthread_t threads[N];
	int fds[2];
	struct epoll_event edge = {EPOLLIN | EPOLLET, {.u32 = 7}},
			   once = {EPOLLIN | EPOLLONESHOT, {.u32 = 7}};
	open_stream(UNIX_SOCKET, fds);
	epoll = epoll_create1(0);
	spawn_all(threads, N, waiter);
	settle();
	OK(epoll_ctl(epoll, EPOLL_CTL_ADD, fds[0], &edge));
	for (int i = 1; i <= N; i++) {
		if (i <= 2)
			put_byte(fds[1], 'x');
		else
			OK(epoll_ctl(epoll, EPOLL_CTL_MOD, fds[0], &once));
		expect_woken(i);
	}

	join_all(threads, N);
}
