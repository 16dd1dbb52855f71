/*
 * Mixed load for legacy_server, from one epoll loop. Unlike wrk it checks every byte of every
 * reply, notices a request that is never answered, and misbehaves as real clients do: it sends
 * requests in pieces, and hangs up or resets at any point.
 *
 * usage: load PORT CONNECTIONS MILLISECONDS SEED [PAUSE_MICROSECONDS]
 */
#include "tests/bench/bench.h"
#include "tests/bench/server.h"

#include <netinet/tcp.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <unistd.h>

#define HANG_NS 20e9

struct client {
	int fd; /* -1 once it has finished */
	char request[96], answer[128];
	size_t sent, received;
	const char *expected;
	double asked_at;
};

static struct sockaddr_in server;
static int poller;
static unsigned seed;
static long connected, replies, connections;
static double slowest, stop_at;

static bool one_in(int odds)
{
	return rand_r(&seed) % odds == 0;
}

static _Noreturn void fail(const struct client *client, const char *problem)
{
	fprintf(stderr, "%s: sent %zu bytes of \"%.*s\", received \"%.*s\"\n", problem,
		client->sent, (int)strcspn(client->request, "\r"), client->request,
		(int)client->received, client->answer);
	exit(1);
}

static void watch(struct client *client, int operation, unsigned events)
{
	MUST(epoll_ctl(poller, operation, client->fd, &(struct epoll_event){events, {client}}) ==
	     0);
}

static void begin_request(struct client *client)
{
	const char *path = one_in(3) ? "pool" : one_in(4) ? "fan" : "";
	snprintf(client->request, sizeof client->request, "GET /%s HTTP/1.1\r\n%s\r\n", path,
		 one_in(40) ? "Connection: close\r\n" : "");
	client->expected = reply_to(client->request);
	client->sent = client->received = 0;
	client->asked_at = now_ns();
}

static void open_connection(struct client *client)
{
	client->fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
	MUST(client->fd >= 0);
	MUST(setsockopt(client->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
	MUST(connect(client->fd, (struct sockaddr *)&server, sizeof server) == 0 ||
	     errno == EINPROGRESS);
	connected++;
	connections++;
	begin_request(client);
	watch(client, EPOLL_CTL_ADD, EPOLLOUT);
}

static void reconnect(struct client *client)
{
	struct linger linger = {.l_onoff = !one_in(4)};
	MUST(setsockopt(client->fd, SOL_SOCKET, SO_LINGER, &linger, sizeof linger) == 0);
	MUST(close(client->fd) == 0);
	client->fd = -1;
	connected--;
	if (now_ns() < stop_at)
		open_connection(client);
}

static void send_more(struct client *client)
{
	size_t left = strlen(client->request) - client->sent;
	size_t piece = one_in(10) ? 1 + rand_r(&seed) % left : left;
	if (send(client->fd, client->request + client->sent, piece, MSG_NOSIGNAL) != (ssize_t)piece)
		fail(client, strerror(errno));
	client->sent += piece;
	if (one_in(100))
		reconnect(client);
	else
		watch(client, EPOLL_CTL_MOD, piece < left ? EPOLLOUT : EPOLLIN);
}

static void receive_more(struct client *client)
{
	size_t length = strlen(client->expected);
	ssize_t got = read(client->fd, client->answer + client->received,
			   sizeof client->answer - client->received);
	if (got == 0 && client->received == length) {
		replies++;
		reconnect(client);
		return;
	}
	if (got <= 0)
		fail(client, got ? strerror(errno) : "closed early");
	client->received += got;
	if (client->received > length ||
	    memcmp(client->answer, client->expected, client->received) != 0)
		fail(client, "wrong reply");
	if (client->received < length || client->expected == last_reply)
		return;
	replies++;
	double now = now_ns();
	if (now - client->asked_at > slowest)
		slowest = now - client->asked_at;
	if (now >= stop_at) {
		reconnect(client);
	} else {
		begin_request(client);
		send_more(client);
	}
}

int main(int argc, char **argv)
{
	if (argc != 5 && argc != 6) {
		fputs("usage: load PORT CONNECTIONS MILLISECONDS SEED [PAUSE_MICROSECONDS]\n",
		      stderr);
		return 2;
	}
	server = (struct sockaddr_in){
		AF_INET, htons(positive_argument(argv[1])), {htonl(INADDR_LOOPBACK)}, {0}};
	long count = positive_argument(argv[2]), pause = argc == 6 ? positive_argument(argv[5]) : 0;
	stop_at = now_ns() + positive_argument(argv[3]) * 1e6;
	seed = positive_argument(argv[4]);
	struct client *clients = calloc(count, sizeof *clients);
	MUST(clients && (poller = epoll_create1(0)) >= 0);
	for (long i = 0; i < count; i++)
		open_connection(&clients[i]);

	for (double checked_at = 0; connected;) {
		struct epoll_event events[64];
		int ready = epoll_wait(poller, events, COUNT_OF(events), 1000);
		for (int i = 0; i < ready; i++) {
			struct client *client = events[i].data.ptr;
			(client->request[client->sent] ? send_more : receive_more)(client);
		}
		if (now_ns() - checked_at > 1e9) {
			checked_at = now_ns();
			for (long i = 0; i < count; i++)
				if (clients[i].fd >= 0 &&
				    checked_at - clients[i].asked_at > HANG_NS)
					fail(&clients[i], "hung");
		}
		if (pause)
			usleep(pause);
	}
	printf("%ld %ld %.0f\n", replies, connections, slowest / 1e6);
	free(clients);
	return 0;
}
