/* A descriptor attached to a message too large for the socket arrives once, with the first bytes,
 * and can be waited on. */
#include "tests/cases/case.h"

enum { SIZE = 2 << 20 };
static char data[SIZE];
static int sockets[2], passed[2];
union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

static void *sender(void *arg)
{
	union control control = {{.cmsg_len = CMSG_LEN(sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS}};
	struct msghdr message = {NULL,		 0, &(struct iovec){data, SIZE}, 1, &control,
				 sizeof control, 0};
	memcpy(CMSG_DATA(&control.header), &passed[0], sizeof(int));
	sleep_ms(20);
	CHECK(sendmsg(sockets[1], &message, 0) == SIZE);
	sleep_ms(20);
	put_byte(passed[1], 'x');
	return NULL;
}

int main(void)
{
	int fd = -1;
	open_stream(UNIX_SOCKET, sockets);
	OK(pipe(passed));
	pthread_t thread = spawn(sender, 0);
	for (ssize_t total = 0, got; total < SIZE; total += got) {
		char chunk[10000];
		union control control;
		struct msghdr message = {NULL, 0,	 &(struct iovec){chunk, sizeof chunk},
					 1,    &control, sizeof control,
					 0};
		CHECK((got = recvmsg(sockets[0], &message, 0)) > 0);
		CHECK((message.msg_controllen != 0) == (total == 0));
		if (total == 0)
			memcpy(&fd, CMSG_DATA(&control.header), sizeof fd);
	}

	CHECK(get_byte(fd) == 'x');
	join(thread);
}
