/* Waits work on epoll sets nested as deeply as the kernel allows, which leaves no level for a
 * scheduler's own set. */
#include "tests/cases/case.h"
#include <sys/epoll.h>

static int fds[2];

static void *late_writer(void *arg)
{
	sleep_ms(20);
	put_byte(fds[1], 'x');
	return NULL;
}

int main(void)
{
	struct epoll_event event = {.events = EPOLLIN};
	int depth = 0;
	OK(pipe(fds));
	for (int inner = fds[0], outer; depth < 5; inner = outer, depth++) {
		outer = epoll_create1(0);
		OK(epoll_ctl(outer, EPOLL_CTL_ADD, inner, &event));
		for (int use_poll = 0; use_poll < 2; use_poll++) {
			pthread_t thread = spawn(late_writer, 0);
			CHECK((use_poll ? poll(&(struct pollfd){outer, POLLIN, 0}, 1, -1)
					: epoll_wait(outer, &event, 1, -1)) == 1);
			CHECK(get_byte(fds[0]) == 'x');
			join(thread);
		}
	}
}
