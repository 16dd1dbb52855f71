/* Blocked UDP readers get one datagram each, with its sender. An empty or short datagram hides
 * none behind it, and MSG_ERRQUEUE never waits. */
#include "tests/cases/case.h"

enum { N = 8 };
static struct sockaddr_in server_address, client_address;
static int server, sizes_seen;

static void *reader(void *arg)
{
	char text[100];
	struct sockaddr_in from = {0};
	socklen_t size = sizeof from;
	ssize_t got =
		recvfrom(server, text, sizeof text, MSG_WAITALL, (struct sockaddr *)&from, &size);
	CHECK(got >= 0 && got < N && size == sizeof from &&
	      from.sin_port == client_address.sin_port);
	ADD(sizes_seen, 1 << got);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	char text[100] = "";
	server = bind_loopback(SOCK_DGRAM, &server_address);
	int client = bind_loopback(SOCK_DGRAM, &client_address);
	OK(connect(client, (struct sockaddr *)&server_address, sizeof server_address));
	spawn_all(threads, N, reader);
	settle();
	for (int i = 0; i < 2 * N; i++) {
		CHECK(write(client, text, i % N) == i % N);
		if (i == N - 1)
			join_all(threads, N);
	}

	CHECK(sizes_seen == (1 << N) - 1);
	for (int i = 0; i < N; i++)
		CHECK(read(server, text, sizeof text) == i);
	FAILS(recv(server, text, sizeof text, MSG_ERRQUEUE), EAGAIN);
}
