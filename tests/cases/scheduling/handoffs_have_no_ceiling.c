/* Hundreds of threads can wait in the kernel at once, and the one that frees them still runs. */
#include "tests/cases/case.h"
#include <sys/file.h>

enum { N = 300 };
static char *path;
static int waiting;

static void *body(void *arg)
{
	int fd = open(path, O_RDONLY);
	ADD(waiting, 1);
	OK(flock(fd, LOCK_SH) || close(fd));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	int lock = open(path = temp_path(0), O_RDWR | O_CREAT, 0600);
	OK(flock(lock, LOCK_EX));
	spawn_all(threads, N, body);
	AWAIT(LOAD(waiting) == N);
	settle();
	OK(flock(lock, LOCK_UN));
	join_all(threads, N);
}
