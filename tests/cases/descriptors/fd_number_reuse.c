/* A descriptor number that was waited on and then closed, by any route, works when it comes
 * back as a different file, even while a duplicate keeps the old file open and readable. */
#include "tests/cases/case.h"

enum { NUMBER = 200 };

static void *reader(void *expected)
{
	CHECK(get_byte(NUMBER) == (long)expected);
	return NULL;
}

int main(void)
{
	for (int round = 0; round < 30; round++) {
		int fds[2];
		open_stream(round % STREAM_KINDS, fds);
		if (round % 5 == 4)
			CHECK(dup2(fds[0], NUMBER) == NUMBER);
		else
			CHECK(fcntl(fds[0], F_DUPFD, NUMBER) == NUMBER);
		pthread_t thread = spawn(reader, round);
		sleep_ms(10);
		put_byte(fds[1], round);
		join(thread);
		put_byte(fds[1], -1); /* the old file stays readable through fds[0] */
		switch (round % 5) {
		case 0:
			OK(fclose(fdopen(NUMBER, "r")));
			break;
		case 1:
			OK(syscall(SYS_close, NUMBER));
			break;
		case 2:
			OK(close_range(NUMBER, NUMBER, 0));
			break;
		case 3:
			break; /* the next round's dup2 closes it */
		case 4:
			OK(close(NUMBER));
			break;
		}
	}
}
