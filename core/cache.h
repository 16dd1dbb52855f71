/*
 * Caches of dead objects: a magazine on each processor, in front of a shared depot.
 *
 * They hold pointers in arrays, since linking the objects would touch a cold page for each one
 * moved. As many as sat in the depot for a whole interval go back to the system.
 */
#ifndef MN_CORE_CACHE_H
#define MN_CORE_CACHE_H

#include "core/lock.h"

enum { MAGAZINE_SIZE = 64 };

struct magazine {
	uint32_t count;
	void *items[MAGAZINE_SIZE];
};

struct depot {
	struct lock lock;
	_Atomic size_t count;
	size_t capacity;
	size_t unused; /* the lowest count in this interval */
	void **items;
};

typedef void release_fn(void *item);
/* Each cache's owner has one, which applies it to the cache's depots and says if any gave true. */
typedef bool depot_visit_fn(struct depot *depot, release_fn *release);

void *depot_take(struct depot *depot, struct magazine *refill);
void depot_give(struct depot *depot, void **items, size_t count, release_fn *release);
/* Starts a new interval. Returns whether the depot holds anything. */
bool depot_age(struct depot *depot);
/* Releases what has been unused since depot_age(). Returns true if it stopped at `at_most`. */
bool depot_trim(struct depot *depot, size_t at_most, release_fn *release);

/* A worker without a processor passes no magazine. Returns NULL if the cache is empty. */
static inline void *cache_take(struct depot *depot, struct magazine *magazine)
{
	if (likely(magazine && magazine->count))
		return magazine->items[--magazine->count];
	return depot_take(depot, magazine);
}

static inline void cache_give(struct depot *depot, struct magazine *magazine, void *item,
			      release_fn *release)
{
	if (unlikely(!magazine)) {
		depot_give(depot, &item, 1, release);
		return;
	}
	if (unlikely(magazine->count == MAGAZINE_SIZE)) {
		magazine->count = MAGAZINE_SIZE / 2;
		depot_give(depot, magazine->items + magazine->count, MAGAZINE_SIZE / 2, release);
	}
	magazine->items[magazine->count++] = item;
}

#endif
