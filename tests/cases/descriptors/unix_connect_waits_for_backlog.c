/* connect to a Unix socket whose backlog is full blocks only the caller, until accept makes room.
 */
#include "tests/cases/case.h"
#include <sys/un.h>

enum { N = 16 };
static struct sockaddr_un address = {AF_UNIX, "socket"};

static void *client(void *arg)
{
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	OK(connect(fd, (struct sockaddr *)&address, sizeof address));
	put_byte(fd, 'x');
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	int listener = socket(AF_UNIX, SOCK_STREAM, 0);
	snprintf(address.sun_path, sizeof address.sun_path, "%s", temp_path(0));
	OK(bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 1));
	spawn_all(threads, N, client);
	settle();
	for (int i = 0; i < N; i++)
		CHECK(get_byte(accept(listener, NULL, NULL)) == 'x');
	join_all(threads, N);
}
