/* POSIX AIO and getaddrinfo_a work when their hidden threads are the process's first.
 * @flags -lanl
 */
#include "tests/cases/case.h"
#include <aio.h>
#include <netdb.h>

static void read_asynchronously(void)
{
	int fds[2];
	char byte = 0;
	OK(pipe(fds));
	struct aiocb request = {.aio_fildes = fds[0], .aio_buf = &byte, .aio_nbytes = 1};
	OK(aio_read(&request));
	sleep_ms(20);
	CHECK(aio_error(&request) == EINPROGRESS);
	put_byte(fds[1], 'x');
	OK(aio_suspend((const struct aiocb *[]){&request}, 1, NULL));
	CHECK(aio_return(&request) == 1 && LOAD(byte) == 'x');
}

static void resolve_asynchronously(void)
{
	struct gaicb request = {.ar_name = "127.0.0.1",
				.ar_request = &(struct addrinfo){.ai_flags = AI_NUMERICHOST}};
	OK(getaddrinfo_a(GAI_WAIT, (struct gaicb *[]){&request}, 1, NULL));
	CHECK(gai_error(&request) == 0 && request.ar_result->ai_family == AF_INET);
}

int main(void)
{
	OK(in_child(read_asynchronously));
	OK(in_child(resolve_asynchronously));
}
