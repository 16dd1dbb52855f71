/* poll skips negative descriptors, reports closed ones, repeats duplicates, finds regular files
 * ready, and reports a hang-up that was not asked for. */
#include "tests/cases/case.h"

static int fds[2];

static void *late_closer(void *arg)
{
	sleep_ms(20);
	OK(close(fds[1]));
	return NULL;
}

int main(void)
{
	OK(pipe(fds));
	struct pollfd set[] = {{-1, POLLIN, 0},
			       {fds[0], 0, 0},
			       {fds[0], POLLIN, 0},
			       {900, POLLIN, 0},
			       {memfd_create("file", 0), POLLIN, 0}};
	pthread_t thread = spawn(late_closer, 0);
	CHECK(poll(set, 3, -1) == 2 && set[0].revents == 0);
	CHECK(set[1].revents == POLLHUP && set[2].revents == POLLHUP);
	CHECK(poll(set + 3, 2, -1) == 2 && set[3].revents == POLLNVAL && set[4].revents == POLLIN);
	set[4].events = POLLPRI;
	OK(poll(set + 4, 1, 10));
	join(thread);
}
