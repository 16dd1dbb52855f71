/* A program that starts no thread is single-threaded to the kernel, even after it has blocked.
 * Sandbox tools depend on this, as unshare refuses a threaded process. */
#include "tests/cases/case.h"

extern char __libc_single_threaded __attribute__((weak)); /* since glibc 2.32 */

int main(void)
{
	struct stat tasks;
	int fds[2];
	OK(pipe(fds));
	pid_t child = checked_fork();
	if (child == 0) {
		sleep_ms(50);
		put_byte(fds[1], 'x');
	} else {
		get_byte(fds[0]);
		OK(reap(child));
	}
	burn_ms(30);
	CHECK(!&__libc_single_threaded || __libc_single_threaded);
	OK(stat("/proc/self/task", &tasks));
	CHECK(tasks.st_nlink == 3);			     /* two, plus one per thread */
	CHECK(unshare(CLONE_THREAD) == 0 || errno == EPERM); /* containers may forbid the call */
}
