#include "core/cache.h"

void *depot_take(struct depot *depot, struct magazine *refill)
{
	void *item = NULL;

	if (!load_relaxed(depot->count))
		return NULL;
	lock_take(&depot->lock, RANK_DEPOT);
	size_t count = load_relaxed(depot->count);

	if (count)
		item = depot->items[--count];
	if (refill) {
		refill->count = min64(count, MAGAZINE_SIZE / 2);
		count -= refill->count;
		memcpy(refill->items, depot->items + count, refill->count * sizeof item);
	}
	store_relaxed(depot->count, count);
	depot->unused = min64(depot->unused, count);
	lock_release(&depot->lock, RANK_DEPOT);
	return item;
}

static bool resize(struct depot *depot, size_t capacity)
{
	void **items = pages_map(capacity * sizeof *items);

	if (!items)
		return false;
	if (depot->items) {
		memcpy(items, depot->items, depot->count * sizeof *items);
		pages_unmap(depot->items, depot->capacity * sizeof *items);
	}
	depot->items = items;
	depot->capacity = capacity;
	return true;
}

void depot_give(struct depot *depot, void **items, size_t count, release_fn *release)
{
	lock_take(&depot->lock, RANK_DEPOT);
	bool fits = depot->count + count <= depot->capacity ||
		    resize(depot, max64(depot->capacity * 2, PAGE / sizeof *items));

	if (fits) {
		memcpy(depot->items + depot->count, items, count * sizeof *items);
		store_relaxed(depot->count, depot->count + count);
	}
	lock_release(&depot->lock, RANK_DEPOT);
	for (size_t i = 0; !fits && i < count; i++)
		release(items[i]);
}

bool depot_trim(struct depot *depot, size_t at_most, release_fn *release)
{
	void *item;

	for (; at_most && load_relaxed(depot->count); at_most--) {
		lock_take(&depot->lock, RANK_DEPOT);
		item = NULL;
		if (depot->unused) {
			depot->unused--;
			item = depot->items[--depot->count];
		}
		if (depot->count == 0 && depot->capacity > PAGE / sizeof item)
			resize(depot, PAGE / sizeof item);
		lock_release(&depot->lock, RANK_DEPOT);
		if (!item)
			break;
		release(item);
	}
	return at_most == 0;
}

bool depot_age(struct depot *depot)
{
	lock_take(&depot->lock, RANK_DEPOT);
	size_t count = depot->unused = depot->count;

	lock_release(&depot->lock, RANK_DEPOT);
	return count;
}
