#include "preload/linux/shared_memory.h"

#include "core/lock.h"
#include "core/text.h"

enum { MOST_BOUNDS = 1 << 17 };

/* Ascending addresses at which sharing starts and ends, in turn. */
static struct {
	struct lock lock;
	_Atomic uint32_t version; /* odd during a change */
	_Atomic uint32_t count;
	_Atomic bool unknown;
	volatile uintptr_t *bounds;
} map;

/* How many bounds are at or below the address. */
static uint32_t rank_of(uintptr_t address)
{
	uint32_t low = 0, high = load_acquire(map.count);

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (map.bounds[middle] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The ranks of a range's two ends, taken together. */
static void look_up(uintptr_t first, uintptr_t last, uint32_t ranks[2])
{
	for (;; cpu_pause()) {
		uint32_t version = load_acquire(map.version);

		ranks[0] = rank_of(first);
		ranks[1] = last == first ? ranks[0] : rank_of(last);
		if (version % 2 == 0 && version == load_acquire(map.version))
			return;
	}
}

bool memory_may_be_shared(const void *address)
{
	uint32_t ranks[2];

	look_up((uintptr_t)address, (uintptr_t)address, ranks);
	return ranks[0] % 2 || load_relaxed(map.unknown);
}

void shared_memory_mark(uintptr_t start, size_t size, bool shared)
{
	uintptr_t end = start + ((size + PAGE - 1) & -(size_t)PAGE);
	uint32_t ranks[2];

	if (start % PAGE || start == 0 || end <= start || map.unknown)
		return;
	look_up(start, end - 1, ranks);
	if (ranks[0] == ranks[1] && ranks[0] % 2 == shared)
		return;

	lock_take(&map.lock, RANK_LEAF);
	uint32_t before = rank_of(start - 1), after = rank_of(end), kept = map.count - after;
	bool opens = before % 2 != shared, closes = after % 2 != shared;
	uint32_t rest = before + opens + closes;

	if (rest + kept > MOST_BOUNDS) {
		map.unknown = true;
	} else {
		map.version++;
		memmove((void *)&map.bounds[rest], (void *)&map.bounds[after], kept * sizeof end);
		if (opens)
			map.bounds[before] = start;
		if (closes)
			map.bounds[rest - 1] = end;
		map.count = rest + kept;
		map.version++;
	}
	lock_release(&map.lock, RANK_LEAF);
}

static void note_mapping(const char *line, void *unused)
{
	uintptr_t start = text_number(&line, 16);

	(void)unused;
	line++;
	uintptr_t end = text_number(&line, 16);

	if (strlen(line) > 4 && line[4] == 's')
		shared_memory_mark(start, end - start, true);
}

void shared_memory_init(void)
{
	map.lock = (struct lock){0};
	map.version = map.count = 0;
	map.bounds = map.bounds ?: pages_map(MOST_BOUNDS * sizeof *map.bounds);
	map.unknown = !map.bounds;
	if (text_read_lines("/proc/self/maps", note_mapping, NULL) < 0)
		map.unknown = true;
}
