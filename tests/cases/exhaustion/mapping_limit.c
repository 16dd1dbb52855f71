/* With no mapping left, running threads go on, and new ones work or get EAGAIN. They all work once
 * mappings are free again. */
#include "tests/cases/case.h"
#include "tests/cases/proc.h"
#include "tests/cases/waiters.h"

enum { MOST = 2000, PAGE = 4096 };
static pthread_t threads[MOST];

int main(void)
{
	long limit = number_in("/proc/sys/vm/max_map_count", ""), page = 0;
	if (limit > 2000000)
		SKIP("vm.max_map_count is too high to reach");
	struct crowd *crowd = start_crowd(NULL);
	size_t size = (limit + 2) * PAGE;
	char *area =
		mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	CHECK(area != MAP_FAILED);
	while (mprotect(area + page * PAGE, PAGE, PROT_READ) == 0)
		CHECK((page += 2) <= limit);
	CHECK(errno == ENOMEM);
	long rounds = LOAD(crowd->rounds);
	release_waiters(threads, start_waiters(threads, MOST));
	AWAIT(LOAD(crowd->rounds) > rounds + 100);
	OK(munmap(area, size));
	CHECK(start_waiters(threads, 200) == 200);
	release_waiters(threads, 200);
	stop_crowd(crowd);
}
