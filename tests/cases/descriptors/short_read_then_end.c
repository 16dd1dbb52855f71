/* When the last bytes and the end of the stream arrive together, the read after the short one
 * reports the end: no further event will come. */
#include "tests/cases/case.h"

static int fds[2];

static void *reader(void *arg)
{
	char text[100];
	CHECK(read(fds[0], text, sizeof text) == 3);
	CHECK(read(fds[0], text, sizeof text) == 0 && read(fds[0], text, sizeof text) == 0);
	return NULL;
}

int main(void)
{
	for (int round = 0; round < 60; round++) {
		int kind = round % STREAM_KINDS;
		open_stream(kind, fds);
		pthread_t thread = spawn(reader, 0);
		if (round % 4)
			sleep_ms(2);
		CHECK(write(fds[1], "bye", 3) == 3);
		if (kind != PIPE && round % 2)
			OK(shutdown(fds[1], SHUT_WR));
		else
			OK(close(fds[1]));
		join(thread);
		OK(close(fds[0]));
	}
}
