/* A million threads with default attributes live at once, in at most 13 KiB each, page tables
 * included. The memory goes back afterwards.
 * @preloaded-only
 * @long
 */
#include "tests/cases/case.h"
#include "tests/cases/proc.h"
#include "tests/cases/waiters.h"

enum { N = 1000000, KIB_EACH = 13, GUARD_INSTALL = 102 };
static pthread_t threads[N];

int main(void)
{
	void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (madvise(page, 4096, GUARD_INSTALL) != 0)
		SKIP("needs MADV_GUARD_INSTALL (Linux 6.13)");
	if (number_in("/proc/meminfo", "MemAvailable:") < (KIB_EACH + 2L) * N)
		SKIP("needs 15 GB of free memory");
	long before = memory_kib();
	int64_t start = now_ms();
	CHECK(start_waiters(threads, N) == N);
	long used = memory_kib() - before;
	dprintf(1, "%.2f KiB each, started in %ld ms\n", (double)used / N, now_ms() - start);
	CHECK(used <= (long)KIB_EACH * N);
	release_waiters(threads, N);
	start = now_ms();
	AWAIT(memory_kib() - before < used / 10);
	dprintf(1, "given back in %ld ms\n", now_ms() - start);
}
