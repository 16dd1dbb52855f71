/* recvmmsg waits for the whole batch unless given MSG_WAITFORONE, and sendmmsg waits for room for
 * all of its messages. */
#include "tests/cases/case.h"

enum { BATCH = 600, SIZE = 2000 };
static int fds[2];
static char buffers[2][BATCH][SIZE];
static struct iovec parts[2][BATCH];
static struct mmsghdr batches[2][BATCH];

static void *sender(void *count)
{
	sleep_ms(20);
	CHECK(sendmmsg(fds[1], batches[1], (long)count, 0) == (long)count);
	return NULL;
}

int main(void)
{
	OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, fds));
	for (int i = 0; i < 2 * BATCH; i++) {
		int side = i % 2, n = i / 2;
		buffers[side][n][0] = side ? n % 100 : -1;
		parts[side][n] = (struct iovec){buffers[side][n], SIZE};
		batches[side][n].msg_hdr =
			(struct msghdr){.msg_iov = &parts[side][n], .msg_iovlen = 1};
	}

	pthread_t thread = spawn(sender, 1);
	CHECK(recvmmsg(fds[0], batches[0], BATCH, MSG_WAITFORONE, NULL) == 1);
	join(thread);
	thread = spawn(sender, BATCH);
	CHECK(recvmmsg(fds[0], batches[0], BATCH, 0, NULL) == BATCH);
	join(thread);
	for (int n = 0; n < BATCH; n++)
		CHECK(batches[0][n].msg_len == SIZE && buffers[0][n][0] == n % 100);
}
