/* A byte passes down a chain of threads that wait in splice, between pipes and sockets. */
#include "tests/cases/case.h"

enum { N = 12 };
static int streams[N + 1][2];

/* Only once: a splice that waits for a socket keeps its pipe locked against the reader. */
static void *relay(void *arg)
{
	CHECK(splice(streams[(long)arg][0], NULL, streams[(long)arg + 1][1], NULL, 4096, 0) == 1);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	for (int i = 0; i <= N; i++)
		open_stream(i % 2 ? TCP_SOCKET : PIPE, streams[i]);
	FAILS(splice(streams[0][0], NULL, streams[2][1], NULL, 1, SPLICE_F_NONBLOCK), EAGAIN);
	spawn_all(threads, N, relay);
	settle();
	put_byte(streams[0][1], 'x');
	CHECK(get_byte(streams[N][0]) == 'x');
	join_all(threads, N);
}
