/* SECCOMP_FILTER_FLAG_TSYNC binds every thread, waiting or running. A filter that kills on calls
 * which the program never makes then kills nobody. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/filter.h"

enum { N = 8 };
static int fds[2];
static void refused(void)
{
	FAILS(syscall(SYS_getpgid, 0), EXDEV);
}
static void *body(void *arg)
{
	get_byte(fds[0]);
	keep_checking(refused);
	return talk_to_echo(NULL);
}

int main(void)
{
	pthread_t threads[N];
	open_stream(UNIX_SOCKET, fds);
	spawn_all(threads, N, body);
	struct crowd *crowd = start_crowd(NULL);
	settle();
	refuse_call(SYS_getpgid, EXDEV, SECCOMP_FILTER_FLAG_TSYNC);
	kill_on((int[]){SUBSTITUTE_CALLS, -1}, SECCOMP_FILTER_FLAG_TSYNC);
	for (int i = 0; i < N; i++)
		put_byte(fds[1], 'x');
	join_all(threads, N);
	stop_crowd(crowd);
}
