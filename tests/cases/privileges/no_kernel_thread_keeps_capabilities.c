/* Once the only thread has dropped its capabilities, or each thread its own, another process finds
 * them on no kernel thread. Threads and signals go on working. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include <glob.h>
#include <linux/capability.h>

static int fds[2], handled;
static pthread_barrier_t barrier;

static void count(int sig)
{
	ADD(handled, 1);
}

static void drop(void)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
	struct __user_cap_data_struct none[2] = {{0}};
	OK(syscall(SYS_capset, &header, none));
}

static void *drop_and_stay(void *arg)
{
	drop();
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static void *take_signal(void *arg)
{
	mask(SIG_UNBLOCK, SIGUSR1);
	put_byte(fds[0], 'x');
	AWAIT(LOAD(handled));
	run_echoes();
	return NULL;
}

static void give_up(int other_threads)
{
	on_signal(SIGUSR1, count, 0);
	mask(SIG_BLOCK, SIGUSR1);
	OK(pthread_barrier_init(&barrier, NULL, other_threads + 1));
	stop_crowd(start_crowd(NULL));
	for (int i = 0; i < other_threads; i++)
		spawn(drop_and_stay, 0);
	drop();
	pthread_barrier_wait(&barrier);
	join(spawn(take_signal, 0));
	_exit(0);
}

static int any_is_capable(pid_t pid)
{
	char text[4096];
	glob_t tasks;
	int found = 0;
	snprintf(text, sizeof text, "/proc/%d/task/*/status", pid);
	OK(glob(text, 0, NULL, &tasks));
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		int fd = open(tasks.gl_pathv[i], O_RDONLY);
		memset(text, 0, sizeof text);
		if (read(fd, text, sizeof text - 1) > 0) /* the task may have just ended */
			found |= !strstr(text, "\nCapPrm:\t0000000000000000");
		close(fd);
	}
	globfree(&tasks);
	return found;
}

int main(void)
{
	if (!any_is_capable(getpid()))
		SKIP("needs capabilities");
	open_stream(UNIX_SOCKET, fds);
	for (int other_threads = 0; other_threads <= 3; other_threads += 3) {
		pid_t child = checked_fork();
		if (child == 0)
			give_up(other_threads);
		get_byte(fds[1]);
		for (int tries = 0; any_is_capable(child); sleep_ms(10))
			CHECK(++tries < 300);
		OK(kill(child, SIGUSR1) || reap(child));
	}
}
