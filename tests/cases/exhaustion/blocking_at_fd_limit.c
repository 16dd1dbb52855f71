/* Creating threads, sleeping and blocking on I/O need no free descriptor. */
#include "tests/cases/case.h"

enum { N = 16 };
static int pipes[N][2];

static void *reader(void *arg)
{
	struct pollfd wanted = {pipes[(long)arg][0], POLLIN};
	sleep_ms(5);
	if ((long)arg % 2)
		CHECK(poll(&wanted, 1, -1) == 1);
	CHECK(get_byte(wanted.fd) == 'x');
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	struct rlimit limit = {64, 64};
	for (int i = 0; i < N; i++)
		OK(pipe(pipes[i]));
	OK(setrlimit(RLIMIT_NOFILE, &limit));
	while (dup(2) >= 0) {
	}
	CHECK(errno == EMFILE);
	spawn_all(threads, N, reader);
	settle();
	for (int i = N - 1; i >= 0; i--) {
		put_byte(pipes[i][1], 'x');
		join(threads[i]);
	}
}
