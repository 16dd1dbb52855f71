/* At RLIMIT_AS pthread_create gives EAGAIN, but not much too early. Once the threads have ended,
 * the room is there again, for threads or for other mappings. */
#include "tests/cases/case.h"
#include "tests/cases/proc.h"
#include "tests/cases/waiters.h"

enum { MOST = 1000, STACK = 8 << 20, ROOM = 64 };
static pthread_t threads[MOST];

int main(void)
{
	set_default_stack_size(STACK);
	set_limit(RLIMIT_AS,
		  number_in("/proc/self/status", "\nVmSize:") * 1024 + (long)ROOM * STACK);
	for (int round = 0; round < 3; round++) {
		long count = start_waiters(threads, MOST);
		CHECK(count >= ROOM / 2 && count <= ROOM);
		release_waiters(threads, count);
		void *block =
			mmap(NULL, ROOM / 2 * STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		CHECK(block != MAP_FAILED);
		OK(munmap(block, ROOM / 2 * STACK));
	}
}
