/* A semaphore eventfd releases one reader for each unit, and a write that would overflow the
 * counter waits for a read. */
#include "tests/cases/case.h"
#include <sys/eventfd.h>

enum { N = 12 };
static int fd, done;

static void *reader(void *arg)
{
	eventfd_t value;
	CHECK(eventfd_read(fd, &value) == 0 && value == 1);
	ADD(done, 1);
	return NULL;
}

static void *writer(void *arg)
{
	OK(eventfd_write(fd, 1));
	ADD(done, 1);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	char byte;
	fd = eventfd(0, EFD_SEMAPHORE);
	spawn_all(threads, N, reader);
	FAILS(read(fd, &byte, 1), EINVAL);
	settle();
	OK(eventfd_write(fd, 5));
	AWAIT(LOAD(done) == 5);
	OK(eventfd_write(fd, N - 5));
	join_all(threads, N);
	OK(eventfd_write(fd, UINT64_MAX - 1));
	threads[0] = spawn(writer, 0);
	settle();
	CHECK(LOAD(done) == N);
	reader(NULL);
	join(threads[0]);
}
