/* One thread can wait to read a socket while another waits to write it. */
#include "tests/cases/case.h"

enum { SIZE = 8 << 20 };
static char data[SIZE];
static int fds[2];

static void *body(void *arg)
{
	int fd = fds[(long)arg % 2];
	if ((long)arg < 2)
		CHECK(drain(fd) == SIZE);
	else
		CHECK(write(fd, data, SIZE) == SIZE && shutdown(fd, SHUT_WR) == 0);
	return NULL;
}

int main(void)
{
	for (int kind = UNIX_SOCKET; kind <= TCP_SOCKET; kind++) {
		open_stream(kind, fds);
		run_all(4, body);
	}
}
