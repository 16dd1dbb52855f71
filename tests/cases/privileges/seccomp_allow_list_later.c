/* A thread may confine itself to the few calls that it makes, on pain of killing the process. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/filter.h"

static void *confined(void *fd)
{
	install_filter((int[]){SYS_read, SYS_write, SYS_futex, SYS_sched_yield, SYS_clock_nanosleep,
			       SYS_rt_sigprocmask, SYS_madvise, SYS_exit, -1},
		       SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS, 0);
	return echo(fd);
}

int main(void)
{
	int fds[2];
	open_stream(UNIX_SOCKET, fds);
	struct crowd *crowd = start_crowd(NULL);
	pthread_t thread = spawn(confined, fds[0]);
	for (int i = 0; i < ECHO_BYTES; i++) {
		sleep_ms(2);
		put_byte(fds[1], i);
		CHECK(get_byte(fds[1]) == i);
	}

	join(thread);
	stop_crowd(crowd);
}
