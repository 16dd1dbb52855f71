/* The program gets every descriptor up to RLIMIT_NOFILE. There accept gives EMFILE and keeps the
 * connection for when one is free. */
#include "tests/cases/case.h"

enum { LIMIT = 64 };

int main(void)
{
	struct sockaddr_in address;
	for (int fd = 3; fd < LIMIT; fd++)
		close(fd);
	set_limit(RLIMIT_NOFILE, LIMIT);
	struct crowd *crowd = start_crowd(NULL);
	int listener = bind_loopback(SOCK_STREAM, &address),
	    client = socket(AF_INET, SOCK_STREAM, 0);
	OK(listen(listener, 1) || connect(client, (struct sockaddr *)&address, sizeof address));
	for (int fd = client + 1; fd < LIMIT; fd++)
		CHECK(dup(0) == fd);
	FAILS(dup(0), EMFILE);
	FAILS(accept(listener, NULL, NULL), EMFILE);
	OK(close(LIMIT - 1));
	CHECK(accept(listener, NULL, NULL) == LIMIT - 1);
	put_byte(client, 'x');
	CHECK(get_byte(LIMIT - 1) == 'x');
	stop_crowd(crowd);
}
