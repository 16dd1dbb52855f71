/* SO_RCVTIMEO and SO_SNDTIMEO end a blocking call on time, also when the option came through a
 * duplicate descriptor or was inherited from the listener. */
#include "tests/cases/case.h"

static const struct timeval limit = {0, 80000};
static char data[4 << 20];

#define TIMES_OUT(call) \
	do { \
		int64_t start = now_ms(); \
		FAILS(call, EAGAIN); \
		CHECK(now_ms() - start >= 60); \
	} while (0)

static void *body(void *arg)
{
	struct sockaddr_in addr;
	int pair[2], listener = bind_loopback(SOCK_STREAM, &addr);
	char byte;
	OK(listen(listener, 1));
	OK(setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit));
	TIMES_OUT(accept(listener, NULL, NULL));
	OK(connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&addr, sizeof addr));
	int accepted = accept(listener, NULL, NULL);
	TIMES_OUT(read(accepted, &byte, 1));

	open_stream(UNIX_SOCKET, pair);
	put_byte(pair[1], 'x');
	get_byte(pair[0]);
	OK(setsockopt(dup(pair[0]), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit));
	TIMES_OUT(recv(pair[0], &byte, 1, 0));

	OK(setsockopt(pair[1], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit));
	ssize_t sent = write(pair[1], data, sizeof data);
	CHECK(sent > 0 && sent < (ssize_t)sizeof data);
	TIMES_OUT(write(pair[1], data, sizeof data));
	return NULL;
}

int main(void)
{
	run_all(24, body);
}
