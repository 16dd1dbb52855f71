/* With SO_RCVLOWAT, a blocking read waits for that many bytes, even if some are there already. */
#include "tests/cases/case.h"

static int fds[2];

static void *trickle(void *arg)
{
	for (int i = 0; i < 3; i++) {
		sleep_ms(15);
		CHECK(write(fds[1], "abcd", i == 2 ? 4 : 1) > 0);
	}

	return NULL;
}

int main(void)
{
	for (int kind = UNIX_SOCKET; kind <= TCP_SOCKET; kind++) {
		char text[16];
		open_stream(kind, fds);
		OK(setsockopt(fds[0], SOL_SOCKET, SO_RCVLOWAT, &(int){4}, sizeof(int)));
		put_byte(fds[1], 'x');
		pthread_t thread = spawn(trickle, 0);
		CHECK(read(fds[0], text, sizeof text) == 7);
		OK(memcmp(text, "xaaabcd", 7));
		join(thread);
	}
}
