/* A blocking write, writev or sendmsg far larger than the kernel buffer returns the full length,
 * keeps the bytes in order and leaves the caller's iovec untouched. */
#include "tests/cases/case.h"
#include <sys/uio.h>

enum { N = 18, SIZE = 6 << 20, SPLIT = 100003 };
static char data[SIZE];
static int streams[N][2];

static void *writer(void *arg)
{
	int id = (long)arg, fd = streams[id][1], call = id / STREAM_KINDS % 3;
	struct iovec parts[] = {{data, SPLIT}, {data, 0}, {data + SPLIT, SIZE - SPLIT}};
	struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};
	if (call == 0)
		CHECK(write(fd, data, SIZE) == SIZE);
	else if (call == 1 || id % STREAM_KINDS == PIPE)
		CHECK(writev(fd, parts, 3) == SIZE);
	else
		CHECK(sendmsg(fd, &message, 0) == SIZE);
	CHECK(parts[0].iov_len == SPLIT && parts[2].iov_base == data + SPLIT);
	OK(close(fd));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	for (int i = 0; i < SIZE; i++)
		data[i] = i % 251;
	for (int i = 0; i < N; i++)
		open_stream(i % STREAM_KINDS, streams[i]);
	spawn_all(threads, N, writer);
	settle();
	for (int i = N - 1; i >= 0; i--) {
		static char chunk[60000];
		ssize_t total = 0, got;
		for (; (got = read(streams[i][0], chunk, sizeof chunk)) > 0; total += got)
			CHECK(total + got <= SIZE && !memcmp(chunk, data + total, got));
		CHECK(got == 0 && total == SIZE);
	}
	join_all(threads, N);
}
