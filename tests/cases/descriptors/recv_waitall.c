/* MSG_WAITALL returns only when the buffer is full or the stream has ended, and MSG_DONTWAIT on
 * the same blocking socket never waits. */
#include "tests/cases/case.h"

enum { N = 32 };
static int streams[N][2], started;

static void *receiver(void *arg)
{
	int fd = streams[(long)arg][0];
	char text[8];
	FAILS(recv(fd, text, 8, MSG_DONTWAIT), EAGAIN);
	ADD(started, 1);
	CHECK(recv(fd, text, 8, MSG_WAITALL) == 8 && !memcmp(text, "abcdefgh", 8));
	CHECK(recv(fd, text, 8, MSG_WAITALL) == 3 && !memcmp(text, "ijk", 3));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	for (int i = 0; i < N; i++)
		open_stream(i % 2 ? UNIX_SOCKET : TCP_SOCKET, streams[i]);
	spawn_all(threads, N, receiver);
	AWAIT(LOAD(started) == N);
	for (char byte = 'a'; byte <= 'k'; byte++) {
		for (int i = 0; i < N; i++)
			put_byte(streams[i][1], byte);
		sleep_ms(5);
	}
	for (int i = 0; i < N; i++)
		OK(shutdown(streams[i][1], SHUT_WR));
	join_all(threads, N);
}
