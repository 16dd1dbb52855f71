/* A blocking descriptor stays blocking while threads wait on it: in F_GETFL, in /proc, and for
 * a child program that runs without any preloaded library. */
#include "tests/cases/case.h"

enum { N = 12 };
static int fds[2];

static void *reader(void *arg)
{
	get_byte(fds[0]);
	return NULL;
}

static int kernel_flags(int fd)
{
	char path[64];
	unsigned flags;
	snprintf(path, sizeof path, "/proc/self/fdinfo/%d", fd);
	FILE *info = fopen(path, "r");
	CHECK(info && fscanf(info, "pos: %*d flags: %o", &flags) == 1);
	fclose(info);
	return flags;
}

int main(void)
{
	for (int kind = 0; kind < STREAM_KINDS; kind++) {
		pthread_t threads[N];
		open_stream(kind, fds);
		spawn_all(threads, N, reader);
		settle();
		CHECK(!(fcntl(fds[0], F_GETFL) & O_NONBLOCK) &&
		      !(kernel_flags(fds[0]) & O_NONBLOCK));
		for (int i = 0; i < N; i++)
			put_byte(fds[1], 'x');
		join_all(threads, N);

		pid_t child = checked_fork();
		if (child == 0) {
			dup2(fds[0], 0);
			execle("/bin/sh", "sh", "-c", "read line && test $line = hello", NULL,
			       (char *[]){NULL});
			_exit(127);
		}
		settle();
		CHECK(write(fds[1], "hello\n", 6) == 6);
		OK(reap(child));
	}
}
