/* Changing the user id in one thread changes it for all: blocked, spinning and not yet started.
 * After the final drop no kernel thread of the process is still root. */
#include "tests/cases/case.h"
#include <glob.h>

enum { N = 24, NOBODY = 65534 };
static int fds[2], dropped;

static void *body(void *arg)
{
	if ((long)arg % 4)
		get_byte(fds[0]);
	while (!LOAD(dropped)) {
	}
	for (int round = 0; round < 10; round++) {
		CHECK(getuid() == NOBODY && geteuid() == NOBODY);
		reschedule(round);
	}
	return NULL;
}

static void *drop(void *arg)
{
	OK(seteuid(NOBODY) || seteuid(0) || setuid(NOBODY));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	glob_t tasks;
	if (geteuid() != 0)
		SKIP("needs root");
	OK(pipe(fds));
	spawn_all(threads, N, body);
	settle();
	join(spawn(drop, 0));
	OK(glob("/proc/self/task/*/status", 0, NULL, &tasks));
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		char status[4096] = "";
		int fd = open(tasks.gl_pathv[i], O_RDONLY);
		if (read(fd, status, sizeof status - 1) > 0) /* the task may have just ended */
			CHECK(strstr(status, "\nUid:\t65534\t65534\t65534"));
	}
	STORE(dropped, 1);
	for (int i = 0; i < N; i++)
		put_byte(fds[1], 'x');
	join_all(threads, N);
	run_all(1, body);
	FAILS(setuid(0), EPERM);
}
