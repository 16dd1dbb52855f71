/* The map of shared ranges against a flag for each page. Nothing is mapped at these addresses. */
#include <sys/mman.h>

#include "preload/linux/shared_memory.h"
#include "tests/unit/core/units.h"

enum { PAGES = 64, MANY_RANGES = 100000 };

static uintptr_t page(int number)
{
	return (number + 1UL) * PAGE;
}

START_TEST(marks_split_and_merge)
{
	bool shared[PAGES + 1] = {false};

	shared_memory_init();
	for (int step = 0; step < STEPS / 4; step++) {
		int first = random_below(PAGES), longest = random_below(4) ? 3 : PAGES;
		int size = random_below(MIN(longest, PAGES - first) * PAGE + 1);
		int misalignment = random_below(16) == 0; /* the kernel refuses such a call */
		bool value = random_below(2);

		shared_memory_mark(page(first) + misalignment, size, value);
		if (!misalignment)
			memset(shared + first, value, (size + PAGE - 1) / PAGE);
		for (int i = 0; i <= PAGES; i++)
			EXPECT(memory_may_be_shared((void *)page(i)) == shared[i] &&
			       memory_may_be_shared((void *)(page(i + 1) - 1)) == shared[i]);
	}
}
END_TEST

START_TEST(existing_mappings_are_found)
{
	char *pages = mmap(NULL, 3UL * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *middle =
		mmap(pages + PAGE, PAGE, PROT_READ, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	shared_memory_init();
	EXPECT(memory_may_be_shared(middle));
	EXPECT(!memory_may_be_shared(middle - 1) && !memory_may_be_shared(middle + PAGE));
}
END_TEST

START_TEST(too_many_ranges_err_on_the_safe_side)
{
	shared_memory_init();
	for (int i = 0; i < MANY_RANGES; i++)
		shared_memory_mark(page(2 * i), PAGE, true);
	for (int i = 0; i < MANY_RANGES; i++)
		EXPECT(memory_may_be_shared((void *)page(2 * i)));
}
END_TEST

START_TEST(without_memory_everything_may_be_shared)
{
	mapping_fails = true;
	shared_memory_init();
	shared_memory_mark(page(0), PAGE, false);
	EXPECT(memory_may_be_shared((void *)page(0)));
}
END_TEST

void add_shared_memory_tests(TCase *tests)
{
	tcase_add_test(tests, marks_split_and_merge);
	tcase_add_test(tests, existing_mappings_are_found);
	tcase_add_test(tests, too_many_ranges_err_on_the_safe_side);
	tcase_add_test(tests, without_memory_everything_may_be_shared);
}
