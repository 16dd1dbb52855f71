/* What legacy_server.c and event_server.c have in common, so that they differ in threading alone.
 */
#pragma once

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char reply[] = "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nhello\n";
static const char last_reply[] =
	"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 6\r\n\r\nhello\n";

static inline const char *reply_to(const char *request)
{
	return strstr(request, "Connection: close") ? last_reply : reply;
}

/* Listens on 127.0.0.1 at the port on the command line, or exits with the reason. */
static inline int listen_on_loopback(int argc, char **argv, int socket_flags)
{
	char *end = NULL;
	long port = argc == 2 ? strtol(argv[1], &end, 10) : 0;
	if (port < 1 || port > 65535 || *end) {
		fprintf(stderr, "usage: %s PORT    (1 to 65535)\n", argv[0]);
		exit(2);
	}
	struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
	int listener = socket(AF_INET, SOCK_STREAM | socket_flags, 0), on = 1;
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
	if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 4096)) {
		perror("listen");
		exit(1);
	}
	signal(SIGPIPE, SIG_IGN);
	return listener;
}
