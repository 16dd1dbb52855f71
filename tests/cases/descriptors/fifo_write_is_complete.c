/* A write larger than a FIFO's buffer blocks only its thread and returns the full length. */
#include "tests/cases/case.h"

enum { N = 8, SIZE = 1 << 20 };
static char data[SIZE], *paths[N];

static void *writer(void *arg)
{
	int fd = open(paths[(long)arg], O_WRONLY);
	CHECK(write(fd, data, SIZE) == SIZE);
	OK(close(fd));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	int fds[N];
	for (int i = 0; i < N; i++)
		OK(mkfifo(paths[i] = temp_path(i), 0600));
	spawn_all(threads, N, writer);
	for (int i = 0; i < N; i++)
		fds[i] = open(paths[i], O_RDONLY);
	settle();
	for (int i = N - 1; i >= 0; i--)
		CHECK(drain(fds[i]) == SIZE);
	join_all(threads, N);
}
