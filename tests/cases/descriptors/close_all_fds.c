/* A program may close or overwrite every descriptor above 2, as daemons do. Afterwards numbers
 * are handed out lowest first and blocking I/O between threads still works. */
#include "tests/cases/case.h"

enum { N = 16 };
static int pipes[N][2];

static void *reader(void *arg)
{
	sleep_ms(1);
	CHECK(get_byte(pipes[(long)arg][0]) == 'x');
	return NULL;
}

static void exercise(void)
{
	pthread_t threads[N];
	for (int i = 0; i < N; i++) {
		OK(pipe(pipes[i]));
		CHECK(pipes[i][0] == 3 + 2 * i && pipes[i][1] == 4 + 2 * i);
	}
	spawn_all(threads, N, reader);
	sleep_ms(50);
	for (int i = 0; i < N; i++)
		put_byte(pipes[i][1], 'x');
	join_all(threads, N);
}

int main(void)
{
	long limit = sysconf(_SC_OPEN_MAX);
	if (limit > 65536)
		limit = 65536;
	closefrom(3);
	exercise();
	for (int fd = 3; fd < limit; fd++)
		close(fd);
	exercise();
	for (int fd = 3; fd < limit; fd++) {
		CHECK(dup2(2, fd) == fd);
		OK(close(fd));
	}
	exercise();
	OK(close_range(3, ~0U, 0));
	exercise();
}
