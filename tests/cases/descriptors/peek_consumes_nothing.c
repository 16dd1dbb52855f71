/* MSG_PEEK waits and leaves the data. With MSG_WAITALL on TCP it waits for the full length, and
 * repeats no byte. */
#include "tests/cases/case.h"

static int fds[2];

static void *trickle(void *arg)
{
	for (const char *c = "abcd"; *c; c++) {
		sleep_ms(10);
		put_byte(fds[1], *c);
	}

	return NULL;
}

int main(void)
{
	char text[4];
	tcp_pair(fds);
	pthread_t thread = spawn(trickle, 0);
	CHECK(recv(fds[0], text, 4, MSG_PEEK) >= 1 && text[0] == 'a');
	CHECK(recv(fds[0], text, 4, MSG_PEEK | MSG_WAITALL) == 4 && memcmp(text, "abcd", 4) == 0);
	CHECK(read(fds[0], text, 4) == 4 && memcmp(text, "abcd", 4) == 0);
	join(thread);
}
