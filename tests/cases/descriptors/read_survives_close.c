/* A blocked read holds on to the open file: after close or dup2 hands its number to another
 * file, the read still completes from the old one and takes nothing from the new one. */
#include "tests/cases/case.h"

enum { N = 12 };
static int old[N][2], started;

static void *reader(void *arg)
{
	ADD(started, 1);
	CHECK(get_byte(old[(long)arg][0]) == 'o');
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	int fresh[N][2];
	signal(SIGPIPE, SIG_IGN);
	for (int i = 0; i < N; i++) {
		open_stream(i % STREAM_KINDS, old[i]);
		OK(pipe(fresh[i]));
		put_byte(fresh[i][1], 'n');
	}
	spawn_all(threads, N, reader);
	AWAIT(LOAD(started) == N);
	sleep_ms(300);
	for (int i = 0; i < N; i++) {
		if (i % 2)
			OK(close(old[i][0]));
		CHECK(dup2(fresh[i][0], old[i][0]) == old[i][0]);
	}
	settle();
	for (int i = 0; i < N; i++) {
		put_byte(old[i][1], 'o');
		join(threads[i]);
		CHECK(get_byte(old[i][0]) == 'n');
	}
}
