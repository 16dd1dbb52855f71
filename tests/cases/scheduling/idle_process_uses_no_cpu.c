/* While every thread is blocked, the process uses next to no CPU, even with a readable, a
 * writable and a hung-up descriptor lying around that it once waited on. */
#include "tests/cases/case.h"

enum { N = 48 };
static int streams[N][2], gate[2], served;

static void *body(void *arg)
{
	get_byte(streams[(long)arg][0]);
	ADD(served, 1);
	get_byte(gate[0]);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pipe(gate));
	for (int i = 0; i < N; i++)
		open_stream(i % STREAM_KINDS, streams[i]);
	spawn_all(threads, N, body);
	settle();
	for (int i = 0; i < N; i++) {
		CHECK(write(streams[i][1], "xy", 2) == 2);
		if (i % 2)
			OK(close(streams[i][1]));
	}
	AWAIT(LOAD(served) == N);
	settle();
	int64_t before = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	sleep_ms(500);
	CHECK(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - before < 50000000);
	for (int i = 0; i < N; i++)
		put_byte(gate[1], 'x');
	join_all(threads, N);
}
