#include "core/base.h"

#include <sys/mman.h>

#include "core/worker.h"

static bool may_map(void)
{
	return !on_worker() || !(this_worker()->forbidden & FORBIDDEN_MAPPING);
}

void *pages_map(size_t size)
{
	if (!may_map())
		return NULL;
	long pages = sys(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

	return sys_failed(pages) ? NULL : (void *)pages;
}

void pages_unmap(void *pages, size_t size)
{
	/* At the VMA limit a mapping cannot be split, but its memory can still go back. */
	if (may_map() && sys(SYS_munmap, pages, size) != 0)
		sys(SYS_madvise, pages, size, MADV_DONTNEED);
}
