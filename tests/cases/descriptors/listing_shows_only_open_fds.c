/* Starting threads adds nothing to /proc/self/fd, and numbers that are not open give EBADF. */
#include "tests/cases/case.h"
#include <dirent.h>
#include <sys/epoll.h>

static int entries_in(const char *path)
{
	DIR *directory = opendir(path);
	int count = 0;
	while (readdir(directory))
		count++;
	OK(closedir(directory));
	return count;
}

int main(void)
{
	int before = entries_in("/proc/self/fd"), type;
	socklen_t size = sizeof type;
	struct epoll_event event;
	stop_crowd(start_crowd(NULL));
	CHECK(entries_in("/proc/self/fd") == before && entries_in("/dev/fd") == before);
	CHECK(entries_in("/proc/thread-self/fdinfo") == before);
	for (int fd = 900; fd < 2100; fd++) {
		FAILS(getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size), EBADF);
		FAILS(epoll_wait(fd, &event, 1, 0), EBADF);
		FAILS(fchdir(fd), EBADF);
	}
}
