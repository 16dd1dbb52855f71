/* Urgent data wakes poll with POLLPRI, and MSG_OOB never waits. A read stops short at the mark, and
 * the next one gets the rest although nothing new has arrived. */
#include "tests/cases/case.h"

static int fds[2];

static void *sender(void *arg)
{
	sleep_ms(20);
	CHECK(send(fds[1], "ab!", 3, MSG_OOB) == 3 && write(fds[1], "cd", 2) == 2);
	return NULL;
}

int main(void)
{
	char text[16];
	tcp_pair(fds);
	struct pollfd wanted = {fds[0], POLLPRI, 0};
	pthread_t thread = spawn(sender, 0);
	CHECK(poll(&wanted, 1, -1) == 1 && wanted.revents == POLLPRI);
	join(thread);
	settle();
	CHECK(recv(fds[0], text, 1, MSG_OOB) == 1 && text[0] == '!');
	FAILS(recv(fds[0], text, 1, MSG_OOB), EINVAL);
	CHECK(read(fds[0], text, sizeof text) == 2 && text[0] == 'a');
	CHECK(read(fds[0], text, sizeof text) == 2 && text[0] == 'c');
}
