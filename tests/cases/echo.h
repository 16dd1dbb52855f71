/* A little of everything that a threaded server does, for cases about the conditions around it. */
#ifndef CASE_ECHO_H
#define CASE_ECHO_H

#include "tests/cases/case.h"

enum { ECHO_BYTES = 10 };

static inline void *echo(void *fd)
{
	for (int i = 0; i < ECHO_BYTES; i++) {
		char byte = get_byte((long)fd);
		reschedule(i);
		put_byte((long)fd, byte);
	}

	return NULL;
}

static inline void *talk_to_echo(void *arg)
{
	int fds[2];
	open_stream(UNIX_SOCKET, fds);
	pthread_t server = spawn(echo, fds[0]);
	for (int i = 0; i < ECHO_BYTES; i++) {
		put_byte(fds[1], i);
		CHECK(get_byte(fds[1]) == i);
	}

	join(server);
	OK(close(fds[0]) || close(fds[1]));
	return NULL;
}

static inline void run_echoes(void)
{
	run_all(4, talk_to_echo);
}
#endif
