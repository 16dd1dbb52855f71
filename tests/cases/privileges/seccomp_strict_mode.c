/* In strict mode a thread may read, write and exit. Any other call kills it. */
#include "tests/cases/case.h"
#include <linux/seccomp.h>

static int fds[2], last_call;

static void *restricted(void *arg)
{
	OK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
	put_byte(fds[0], (char)(get_byte(fds[0]) + 1));
	syscall(last_call, 7);
	_exit(1);
}

static void restrict_main(void)
{
	put_byte(fds[1], 1);
	stop_crowd(start_crowd(NULL));
	restricted(NULL);
}

static void end_with(int call, int outcome)
{
	last_call = call;
	pthread_t thread = spawn(restricted, 0);
	settle();
	put_byte(fds[1], 1);
	CHECK(get_byte(fds[1]) == 2);
	join(thread);
	CHECK(in_child(restrict_main) == outcome && get_byte(fds[1]) == 2);
}

int main(void)
{
	if (prctl(PR_GET_SECCOMP) != 0)
		SKIP("a filter is in force");
	open_stream(UNIX_SOCKET, fds);
	end_with(SYS_exit, 7);
	end_with(SYS_getppid, -SIGKILL);
}
