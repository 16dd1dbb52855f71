/* A blocking call given an unreadable pointer fails with EFAULT instead of crashing. */
#include "tests/cases/case.h"
#include <linux/futex.h>
#include <sys/uio.h>

static void *body(void *bad)
{
	int fds[2], word = 0;
	OK(pipe(fds));
	put_byte(fds[1], 'x');
	FAILS(read(fds[0], bad, 1), EFAULT);
	FAILS(readv(fds[0], bad, 1), EFAULT);
	FAILS(poll(bad, 1, 10), EFAULT);
	FAILS(nanosleep(bad, NULL), EFAULT);
	FAILS(syscall(SYS_futex, bad, FUTEX_WAIT_PRIVATE, 0, NULL), EFAULT);
	FAILS(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, bad), EFAULT);
	FAILS(syscall(SYS_rt_sigprocmask, SIG_BLOCK, bad, NULL, 8), EFAULT);
	CHECK(get_byte(fds[0]) == 'x');
	return NULL;
}

int main(void)
{
	join(spawn(body, (long)mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
}
