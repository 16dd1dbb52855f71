/* Allocation, from malloc's fast path to a mapping for every request. */
#include "tests/bench/wide/wide.h"

#include <sys/mman.h>

enum { PAGE = 4096, REGION = 4 * PAGE };

static volatile char *map(int sharing)
{
	void *region = mmap(NULL, REGION, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
	MUST(region != MAP_FAILED);
	return region;
}

static void touch_fresh(volatile char *region)
{
	region[0] = 1;
	MUST(region[1] == 0);
	region[1] = 1;
}

static void allocate(struct runner *self)
{
	volatile char *block = malloc(workload->parameter);
	MUST(block);
	block[0] = block[workload->parameter - 1] = 1;
	free((void *)block);
}

static void map_and_unmap(struct runner *self)
{
	volatile char *region = map(workload->parameter);
	touch_fresh(region);
	MUST(munmap((void *)region, REGION) == 0);
}

static void discard(struct runner *self)
{
	volatile char *region = map(MAP_PRIVATE);
	while (running(self)) {
		touch_fresh(region);
		MUST(madvise((void *)region, REGION, MADV_DONTNEED) == 0);
	}
}

static void protect(struct runner *self)
{
	volatile char *region = map(MAP_PRIVATE);
	while (running(self)) {
		region[PAGE] = 1;
		MUST(mprotect((char *)region + PAGE, PAGE, PROT_READ) == 0);
		MUST(mprotect((char *)region + PAGE, PAGE, PROT_READ | PROT_WRITE) == 0);
	}
}

const struct workload memory_workloads[] = {
	{"malloc-small", USUAL, REPEAT(allocate), .parameter = 100, .batch = BATCH},
	{"malloc-medium", USUAL, REPEAT(allocate), .parameter = 20000, .batch = BATCH},
	/* Above the most that glibc's moving threshold for mmap can reach. */
	{"malloc-mapped", USUAL, REPEAT(allocate), .parameter = 33 << 20},
	{"mmap-private", USUAL, REPEAT(map_and_unmap), .parameter = MAP_PRIVATE},
	{"mmap-shared", USUAL, REPEAT(map_and_unmap), .parameter = MAP_SHARED},
	{"madvise", USUAL, .body = discard},
	{"mprotect", USUAL, .body = protect},
	{0},
};
