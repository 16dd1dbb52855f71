/* Cancellation reaches a thread that waits where only the kernel can: for a child, a FIFO's other
 * end or a file lock. */
#include "tests/cases/case.h"

enum { CALLS = 3, N = 4 * CALLS };
static char *fifo, *file;
static int cleaned;
static void cleanup(void *arg)
{
	ADD(cleaned, 1);
}
static void *body(void *arg)
{
	pthread_cleanup_push(cleanup, NULL);
	switch ((long)arg % CALLS) {
	case 0:
		wait(NULL);
		break;
	case 1:
		open(fifo, O_RDONLY);
		break;
	case 2:
		fcntl(open(file, O_RDWR), F_SETLKW, &(struct flock){.l_type = F_WRLCK});
		break;
	}

	pthread_cleanup_pop(0);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	int locked[2];
	OK(pipe(locked) || mkfifo(fifo = temp_path(0), 0600));
	int fd = open(file = temp_path(1), O_RDWR | O_CREAT, 0600);
	pid_t child = checked_fork();
	if (child == 0) {
		OK(fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}));
		put_byte(locked[1], 'x');
		pause();
	}

	get_byte(locked[0]);
	spawn_all(threads, N, body);
	settle();
	for (int i = 0; i < N; i++)
		OK(pthread_cancel(threads[i]));
	for (int i = 0; i < N; i++)
		CHECK(join(threads[i]) == PTHREAD_CANCELED);
	OK(kill(child, SIGKILL));
	CHECK(cleaned == N && reap(child) == -SIGKILL);
}
