/* A shared futex is one word through any mapping of its page, also at an address that was private
 * memory a moment ago. */
#include "tests/cases/case.h"
#include "tests/cases/relaunch.h"
#include <linux/futex.h>

static void *waiter(void *word)
{
	OK(syscall(SYS_futex, word, FUTEX_WAIT, 0, NULL));
	return NULL;
}

static void wait_and_wake(void *wait_at, void *wake_at)
{
	pthread_t thread = spawn(waiter, (long)wait_at);
	AWAIT(syscall(SYS_futex, wake_at, FUTEX_WAKE, 1) == 1);
	join(thread);
}

int main(void)
{
	int fd = memfd_create("page", 0), access = PROT_READ | PROT_WRITE;
	void *alias = map_shared(fd, 4096),
	     *page = mmap(NULL, 4096, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	wait_and_wake(page, page);
	CHECK(mmap(page, 4096, access, MAP_SHARED | MAP_FIXED, fd, 0) == page);
	wait_and_wake(page, alias);
	wait_and_wake(alias, page);
}
