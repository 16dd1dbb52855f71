/* Opening a FIFO blocks only the caller until a writer arrives, and so does reading from it. */
#include "tests/cases/case.h"

enum { N = 32 };
static char *paths[N];
static int opened;

static void *reader(void *arg)
{
	int fd = open(paths[(long)arg], O_RDONLY);
	CHECK(fd >= 0);
	ADD(opened, 1);
	char byte = get_byte(fd);
	CHECK(byte == (long)arg && read(fd, &byte, 1) == 0);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	int fds[N];
	for (int i = 0; i < N; i++)
		OK(mkfifo(paths[i] = temp_path(i), 0600));
	spawn_all(threads, N, reader);
	settle();
	CHECK(LOAD(opened) == 0);
	for (int i = N - 1; i >= 0; i--) {
		CHECK((fds[i] = open(paths[i], O_WRONLY)) >= 0);
		OK(unlink(paths[i]));
	}
	settle();
	for (int i = 0; i < N; i++) {
		put_byte(fds[i], i);
		OK(close(fds[i]));
	}
	join_all(threads, N);
}
