/* poll and select go on waiting when another thread closes a descriptor, and keep its file open.
 * Whatever ends the wait, they then report on the number as it is by that time. */
#include "tests/cases/case.h"
#include <sys/select.h>

enum { OLD_FILE, OTHER_DESCRIPTOR, TIME_OUT, NUMBER_REUSED, ENDINGS };
enum { TIMEOUT_MS = 300, FIRST = 1, SECOND = 2 };

struct trial {
	int ending, selects, returned, watched[2], other[2];
};

static int by_poll(struct trial *trial, int fd, int ms)
{
	struct pollfd fds[] = {{fd, POLLIN, 0}, {trial->other[0], POLLIN, 0}};
	int ready = poll(fds, 2, ms);
	CHECK(ready == !!fds[0].revents + !!fds[1].revents);
	CHECK(fds[0].revents == (trial->ending == NUMBER_REUSED ? POLLIN : POLLNVAL));
	return FIRST | (fds[1].revents ? SECOND : 0);
}

static int by_select(struct trial *trial, int fd, int ms)
{
	fd_set set;
	FD_ZERO(&set);
	FD_SET(fd, &set);
	FD_SET(trial->other[0], &set);
	int ready = select(FD_SETSIZE, &set, NULL, NULL,
			   &(struct timeval){ms / 1000, ms % 1000 * 1000});
	CHECK(ready == FD_ISSET(fd, &set) + FD_ISSET(trial->other[0], &set));
	return (FD_ISSET(fd, &set) ? FIRST : 0) | (FD_ISSET(trial->other[0], &set) ? SECOND : 0);
}

static void *wait_for_either(void *arg)
{
	struct trial *trial = arg;
	int64_t started = now_ms();
	int ms = trial->ending == TIME_OUT ? TIMEOUT_MS : 10000;
	int ready = (trial->selects ? by_select : by_poll)(trial, trial->watched[0], ms);
	STORE(trial->returned, 1);
	CHECK(ready == (trial->ending == OTHER_DESCRIPTOR ? FIRST | SECOND : FIRST));
	CHECK((now_ms() - started >= ms) == (trial->ending == TIME_OUT));
	return NULL;
}

int main(void)
{
	struct trial trials[2 * ENDINGS] = {0};
	pthread_t threads[2 * ENDINGS];
	int full[2];
	on_signal(SIGPIPE, SIG_IGN, 0);
	OK(pipe(full));
	put_byte(full[1], 'x');
	for (int i = 0; i < 2 * ENDINGS; i++) {
		trials[i] = (struct trial){.ending = i / 2, .selects = i % 2};
		OK(pipe(trials[i].watched) || pipe(trials[i].other));
		threads[i] = spawn(wait_for_either, (long)&trials[i]);
	}

	settle();
	for (struct trial *trial = trials; trial < trials + 2 * ENDINGS; trial++)
		CHECK(trial->ending == NUMBER_REUSED ? dup2(full[0], trial->watched[0]) >= 0
						     : close(trial->watched[0]) == 0);
	settle();
	for (struct trial *trial = trials; trial < trials + 2 * ENDINGS; trial++) {
		if (trial->ending == TIME_OUT)
			continue;
		CHECK(!LOAD(trial->returned));
		put_byte(trial->ending == OTHER_DESCRIPTOR ? trial->other[1] : trial->watched[1],
			 'x');
	}

	join_all(threads, 2 * ENDINGS);
	for (struct trial *trial = trials; trial < trials + 2 * ENDINGS; trial++)
		FAILS(write(trial->watched[1], "x", 1), EPIPE);
}
