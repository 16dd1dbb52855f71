/* A thread's file in /proc, kept open, gives current contents whenever it is read from the start.
 */
#include "tests/cases/case.h"

static void *body(void *arg)
{
	static const char *const files[] = {"/proc/thread-self/comm", "/proc/thread-self/stat",
					    "/proc/thread-self/status"};
	for (int i = 0; i < 3; i++) {
		char first[4096] = "", second[4096] = "";
		int fd = open(files[i], O_RDONLY);
		OK(prctl(PR_SET_NAME, "a-long-name"));
		CHECK(pread(fd, first, sizeof first - 1, 0) > 0 && strstr(first, "a-long-name"));
		OK(prctl(PR_SET_NAME, "short") || lseek(fd, 0, SEEK_SET));
		CHECK(read(fd, second, sizeof second - 1) > 0 && strstr(second, "short"));
		CHECK(!strstr(second, "name"));
	}
	CHECK(write(open("/proc/self/comm", O_WRONLY), "renamed", 7) == 7);
	return NULL;
}

int main(void)
{
	char name[16];
	join(spawn(body, 0));
	OK(prctl(PR_GET_NAME, name) || strcmp(name, "renamed"));
}
