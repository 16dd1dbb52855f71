/* O_NONBLOCK belongs to the open file: it counts whether it was switched through a duplicate, by
 * ioctl or by another process. */
#include "tests/cases/case.h"
#include <sys/ioctl.h>

static int fds[2], wanted;

static void by_duplicate(void)
{
	int copy = dup(fds[0]);
	OK(fcntl(copy, F_SETFL, wanted ? O_NONBLOCK : 0) || close(copy));
}

static void by_ioctl(void)
{
	OK(ioctl(fds[0], FIONBIO, &wanted));
}
static void by_child(void)
{
	OK(in_child(by_ioctl));
}
static void *late_writer(void *arg)
{
	sleep_ms(10);
	put_byte(fds[1], 'x');
	return NULL;
}

static void expect_blocking(void)
{
	pthread_t thread = spawn(late_writer, 0);
	CHECK(get_byte(fds[0]) == 'x');
	join(thread);
}

int main(void)
{
	void (*const ways[])(void) = {by_duplicate, by_ioctl, by_child};
	for (int i = 0; i < 3 * STREAM_KINDS; i++) {
		char byte;
		open_stream(i / 3, fds);
		expect_blocking();
		wanted = 1;
		ways[i % 3]();
		FAILS(read(fds[0], &byte, 1), EAGAIN);
		wanted = 0;
		ways[i % 3]();
		expect_blocking();
	}
}
