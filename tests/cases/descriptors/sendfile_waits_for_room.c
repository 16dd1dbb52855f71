/* sendfile to a full socket blocks only the caller, sends everything and moves the offset. */
#include "tests/cases/case.h"
#include <sys/sendfile.h>

enum { N = 8, SIZE = 8 << 20 };
static int file, streams[N][2];

static void *sender(void *arg)
{
	off_t offset = 1;
	int fd = streams[(long)arg][1];
	CHECK(sendfile(fd, file, &offset, SIZE) == SIZE - 1 && offset == SIZE);
	OK(close(fd));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(ftruncate(file = memfd_create("data", 0), SIZE));
	for (int i = 0; i < N; i++)
		open_stream(i % 2 ? TCP_SOCKET : UNIX_SOCKET, streams[i]);
	spawn_all(threads, N, sender);
	settle();
	for (int i = N - 1; i >= 0; i--)
		CHECK(drain(streams[i][0]) == SIZE - 1);
	join_all(threads, N);
}
