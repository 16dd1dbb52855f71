/* poll, select and epoll_wait block only the caller, never time out early, and report exactly
 * the ready descriptor. select writes back the time left. */
#include "tests/cases/case.h"
#include <sys/epoll.h>

enum { N = 48 };
static int idle[2], pipes[N][2], timed_out;

/* Returns whether fd became readable within ms. */
static int wait_for(int how, int fd, int ms)
{
	int ready;
	if (how == 0) {
		struct pollfd set[] = {{idle[0], POLLIN, -1}, {-1, POLLIN, -1}, {fd, POLLIN, -1}};
		ready = poll(set, 3, ms);
		CHECK(!set[0].revents && !set[1].revents && set[2].revents == (ready ? POLLIN : 0));
	} else if (how == 1) {
		struct timeval left = {ms / 1000, ms % 1000 * 1000};
		fd_set set;
		FD_ZERO(&set);
		FD_SET(idle[0], &set);
		FD_SET(fd, &set);
		ready = select(fd + 1, &set, NULL, NULL, &left);
		CHECK(!FD_ISSET(idle[0], &set) && !!FD_ISSET(fd, &set) == ready);
		CHECK(left.tv_sec * 1000 + left.tv_usec / 1000 < ms);
	} else {
		struct epoll_event event = {EPOLLIN, {.u64 = 77}}, got;
		int epoll = epoll_create1(0);
		OK(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
		ready = epoll_wait(epoll, &got, 1, ms);
		CHECK(ready == 0 || (ready == 1 && got.events == EPOLLIN && got.data.u64 == 77));
		OK(close(epoll));
	}
	return ready;
}

static void *waiter(void *arg)
{
	long id = (long)arg;
	int64_t start = now_ms();
	CHECK(wait_for(id % 3, pipes[id][0], 50) == 0 && now_ms() - start >= 50);
	ADD(timed_out, 1);
	CHECK(wait_for(id % 3, pipes[id][0], 20000) == 1);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pipe(idle));
	for (int i = 0; i < N; i++)
		OK(pipe(pipes[i]));
	spawn_all(threads, N, waiter);
	AWAIT(LOAD(timed_out) == N);
	settle();
	for (int i = N - 1; i >= 0; i--) {
		put_byte(pipes[i][1], 'x');
		join(threads[i]);
	}
}
