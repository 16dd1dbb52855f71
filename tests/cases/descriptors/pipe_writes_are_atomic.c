/* Writes of up to PIPE_BUF bytes from many threads to a full pipe are never interleaved. */
#include "tests/cases/case.h"

enum { N = 16, RECORDS = 50, SIZE = PIPE_BUF - 7 };
static int fds[2];

static void *writer(void *arg)
{
	char record[SIZE];
	memset(record, (long)arg, SIZE);
	for (int i = 0; i < RECORDS; i++)
		CHECK(write(fds[1], record, SIZE) == SIZE);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	char record[SIZE];
	OK(pipe(fds));
	spawn_all(threads, N, writer);
	for (int i = 0; i < N * RECORDS; i++) {
		CHECK(read(fds[0], record, 100) == 100 &&
		      read(fds[0], record + 100, SIZE - 100) == SIZE - 100);
		OK(memcmp(record, record + 1, SIZE - 1));
	}

	join_all(threads, N);
}
