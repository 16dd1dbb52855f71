#include "core/stack_pool.h"

#include <sys/mman.h>

#include "core/scheduler.h"

enum { REGISTRY_SIZE = 1 << 22, LARGEST_GUARD_PAGES = 0xff };

/*
 * Stacks of one size cannot share a value of address / size, so that indexes the registry, and
 * neighbouring stacks touch neighbouring entries. A stack whose entry is taken is simply not
 * pooled. An entry is the stack's address with these fields in its low bits. Caches hold entries.
 */
enum { GUARD_PAGES_MASK = 0xff, CLASS_SHIFT = 8, CLASS_MASK = 7, GUARD_IS_MARKER = 1 << 11 };

_Static_assert(STACK_CLASSES == CLASS_MASK + 1, "an entry holds the class");

struct stack_usage stack_usage;

static struct {
	_Atomic uintptr_t *registry;
	_Atomic bool enabled;
	_Atomic bool libc_marks; /* it asks for guard markers, so each guard is of the kind asked */
	_Atomic size_t sizes[STACK_CLASSES]; /* given out in order, and never changed */
	struct depot depots[STACK_CLASSES];
} pool;

static char *base_of(uintptr_t entry)
{
	return (char *)(entry & -(uintptr_t)PAGE);
}

static size_t size_of(uintptr_t entry)
{
	return load_relaxed(pool.sizes[entry >> CLASS_SHIFT & CLASS_MASK]);
}

static size_t guard_of(uintptr_t entry)
{
	return (entry & GUARD_PAGES_MASK) * PAGE;
}

static _Atomic uintptr_t *registry_slot(const char *base, size_t size)
{
	return &pool.registry[(uintptr_t)base / size % REGISTRY_SIZE];
}

/* The slot of the pooled stack that is exactly this range, or NULL. */
static _Atomic uintptr_t *registered(const char *base, size_t size)
{
	if (!pool.registry || !size)
		return NULL;
	_Atomic uintptr_t *slot = registry_slot(base, size);
	uintptr_t entry = load_relaxed(*slot);

	return entry && base_of(entry) == base && size_of(entry) == size ? slot : NULL;
}

static _Atomic uintptr_t *slot_holding(const char *address)
{
	for (int size_class = 0; size_class < STACK_CLASSES && load_relaxed(pool.sizes[size_class]);
	     size_class++) {
		size_t size = load_relaxed(pool.sizes[size_class]);

		for (size_t back = 0; back <= size; back += size) {
			_Atomic uintptr_t *slot = registry_slot(address - back, size);
			uintptr_t entry = load_relaxed(*slot);

			if (entry && (size_t)(address - base_of(entry)) < size_of(entry))
				return slot;
		}
	}
	return NULL;
}

static void unregister(uintptr_t entry)
{
	*registry_slot(base_of(entry), size_of(entry)) = 0;
	stack_usage.count--;
	stack_usage.bytes -= size_of(entry);
}

static void release(void *item)
{
	uintptr_t entry = (uintptr_t)item;

	unregister(entry);
	pages_unmap(base_of(entry), size_of(entry));
}

void stack_pool_init(bool enabled)
{
	/* After a fork, the parent's stacks become plain mappings. */
	if (pool.registry)
		pages_unmap(pool.registry, REGISTRY_SIZE * sizeof *pool.registry);
	memset(&pool, 0, sizeof pool);
	stack_usage.count = stack_usage.bytes = 0;
	pool.registry = enabled ? pages_map(REGISTRY_SIZE * sizeof *pool.registry) : NULL;
	pool.enabled = pool.registry;
}

/* The monitor's: neighbouring stacks that await one munmap, which is far cheaper than many. */
static struct {
	char *start, *end;
} run;

static void end_run(void)
{
	if (run.start)
		pages_unmap(run.start, run.end - run.start);
	run.start = run.end = NULL;
}

static void release_in_runs(void *item)
{
	uintptr_t entry = (uintptr_t)item;
	char *start = base_of(entry), *end = start + size_of(entry);

	unregister(entry);
	if (start != run.end && end != run.start)
		end_run();
	if (start != run.end)
		run.start = start;
	if (end > run.end)
		run.end = end;
}

bool stack_pool_visit_depots(depot_visit_fn *visit)
{
	bool any = false;

	run.start = run.end = NULL; /* a fork may have copied the parent's */
	for (int size_class = 0; size_class < STACK_CLASSES; size_class++)
		any |= visit(&pool.depots[size_class], release_in_runs);
	end_run();
	return any;
}

void stack_pool_empty_magazines(void)
{
	for_each_processor (processor) {
		lock_take(&processor->stacks_lock, RANK_MAGAZINE);
		for (int size_class = 0; size_class < STACK_CLASSES; size_class++) {
			struct magazine *magazine = &processor->stacks[size_class];

			if (magazine->count)
				depot_give(&pool.depots[size_class], magazine->items,
					   magazine->count, release);
			magazine->count = 0;
		}
		lock_release(&processor->stacks_lock, RANK_MAGAZINE);
	}
}

void stack_pool_disable(void)
{
	pool.enabled = false;
	stack_pool_empty_magazines();
	for (int size_class = 0; size_class < STACK_CLASSES; size_class++)
		for (void *item; (item = depot_take(&pool.depots[size_class], NULL));)
			release(item);
}

static int class_for(size_t size)
{
	for (int size_class = 0; size_class < STACK_CLASSES; size_class++) {
		size_t known = load_relaxed(pool.sizes[size_class]);

		if (known == size || (!known && (atomic_compare_exchange_strong(
							 &pool.sizes[size_class], &known, size) ||
						 known == size)))
			return size_class;
	}
	return -1;
}

static char *map_stack(size_t size, int size_class)
{
	char *base = pages_map(size);
	uintptr_t vacant = 0;

	if (!base)
		return NULL;
	if (!atomic_compare_exchange_strong(registry_slot(base, size), &vacant,
					    (uintptr_t)base | (uintptr_t)size_class
								      << CLASS_SHIFT)) {
		pages_unmap(base, size);
		return NULL;
	}
	sys(SYS_madvise, base, size, MADV_NOHUGEPAGE); /* MAP_STACK says so only since Linux 6.7 */
	stack_usage.count++;
	stack_usage.bytes += size;
	return base;
}

char *stack_take(size_t size, size_t zeroed)
{
	struct processor *processor = this_processor();
	int size_class = load_relaxed(pool.enabled) && size % PAGE == 0 ? class_for(size) : -1;
	void *item;

	if (size_class < 0)
		return NULL;
	if (processor)
		lock_take(&processor->stacks_lock, RANK_MAGAZINE);
	item = cache_take(&pool.depots[size_class],
			  processor ? &processor->stacks[size_class] : NULL);
	if (processor)
		lock_release(&processor->stacks_lock, RANK_MAGAZINE);
	if (!item)
		return map_stack(size, size_class);
	char *base = base_of((uintptr_t)item);

	zeroed = min64((int64_t)zeroed, (int64_t)(size - guard_of((uintptr_t)item)));
	memset(base + size - zeroed, 0, zeroed);
	count(COUNT_STACKS_REUSED);
	return base;
}

bool stack_give(char *base, size_t size)
{
	_Atomic uintptr_t *slot = registered(base, size);
	struct processor *processor = this_processor();

	if (!slot)
		return false;
	uintptr_t entry = load_relaxed(*slot);
	int size_class = (int)(entry >> CLASS_SHIFT & CLASS_MASK);

	if (processor)
		lock_take(&processor->stacks_lock, RANK_MAGAZINE);
	if (load_relaxed(pool.enabled))
		cache_give(&pool.depots[size_class],
			   processor ? &processor->stacks[size_class] : NULL, (void *)entry,
			   release);
	else
		release((void *)entry);
	if (processor)
		lock_release(&processor->stacks_lock, RANK_MAGAZINE);
	return true;
}

static void remove_guard(uintptr_t entry)
{
	if (entry & GUARD_IS_MARKER)
		sys(SYS_madvise, base_of(entry), guard_of(entry), GUARD_REMOVE);
	else if (guard_of(entry))
		sys(SYS_mprotect, base_of(entry), guard_of(entry), PROT_READ | PROT_WRITE);
}

static long mark_guard(char *base, size_t guard)
{
	return sys(SYS_madvise, base, guard, GUARD_INSTALL);
}

long stack_set_guard(char *base, size_t size, size_t guard, bool by_marker)
{
	_Atomic uintptr_t *slot = registered(base, size);
	uintptr_t entry = slot ? load_relaxed(*slot) : 0;

	if (by_marker && unlikely(!load_relaxed(pool.libc_marks)))
		pool.libc_marks = true;
	bool any_kind = !load_relaxed(pool.libc_marks);

	if (!slot || likely(guard_of(entry) == guard &&
			    (any_kind || by_marker == !!(entry & GUARD_IS_MARKER))))
		return 0;
	remove_guard(entry);
	*slot = entry &= ~(uintptr_t)(GUARD_PAGES_MASK | GUARD_IS_MARKER);
	if (guard / PAGE > LARGEST_GUARD_PAGES) {
		unregister(entry);
		return by_marker ? mark_guard(base, guard)
				 : sys(SYS_mprotect, base, guard, PROT_NONE);
	}
	long result = guard && (any_kind || by_marker) ? mark_guard(base, guard) : -EINVAL;
	bool marked = result == 0;

	if (!marked && !by_marker)
		result = sys(SYS_mprotect, base, guard, PROT_NONE);
	if (result == 0)
		*slot = entry | guard / PAGE | (marked ? GUARD_IS_MARKER : 0);
	return result;
}

void stack_disown(char *address)
{
	_Atomic uintptr_t *slot = pool.registry ? slot_holding(address) : NULL;
	uintptr_t entry = slot ? atomic_exchange(slot, 0) : 0;

	if (!entry)
		return;
	unregister(entry);
	/* An owner that believes in a guard made by mprotect may move it that way. */
	if (entry & GUARD_IS_MARKER && !pool.libc_marks &&
	    sys(SYS_mprotect, base_of(entry), guard_of(entry), PROT_NONE) == 0)
		remove_guard(entry);
}
