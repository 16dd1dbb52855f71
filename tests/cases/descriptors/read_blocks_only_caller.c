/* A token passes down a chain of threads blocked in read on pipes, sockets, ptys and eventfds.
 * A reader that holds up anything but itself stops the chain. */
#include "tests/cases/case.h"
#include <pty.h>
#include <sys/eventfd.h>

enum { N = 100, LAPS = 10 };
static int links[N + 1][2];

static void open_link(int kind, int fds[2])
{
	struct termios raw = {0};
	cfmakeraw(&raw);
	if (kind < STREAM_KINDS)
		open_stream(kind, fds);
	else if (kind == STREAM_KINDS)
		OK(openpty(&fds[1], &fds[0], NULL, &raw, NULL));
	else
		CHECK((fds[0] = fds[1] = eventfd(0, 0)) >= 0);
}

static void *relay(void *arg)
{
	long id = (long)arg;
	for (int lap = 0; lap < LAPS; lap++) {
		uint64_t token;
		CHECK(read(links[id][0], &token, 8) == 8);
		token++;
		CHECK(write(links[id + 1][1], &token, 8) == 8);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	uint64_t token = 1;
	for (int i = 0; i <= N; i++)
		open_link(i % (STREAM_KINDS + 2), links[i]);
	spawn_all(threads, N, relay);
	settle();
	for (int lap = 0; lap < LAPS; lap++) {
		CHECK(write(links[0][1], &token, 8) == 8);
		CHECK(read(links[N][0], &token, 8) == 8);
	}
	CHECK(token == 1 + N * LAPS);
	join_all(threads, N);
}
