/* The floor under coarse time, and the cache of the vDSO's coarse answers. */
#include <sys/mman.h>
#include <sys/user.h>

#include "preload/clocks.h"
#include "preload/clocks_coarse.h"
#include "tests/unit/clock/units.h"
#include "vdso/clock.h"
#include "vdso/coarse_cache.h"
#include "vdso/vdso.h"

#define AREA_SIZE (8 * PAGE_SIZE)

typedef int reader(clockid_t clock, struct timespec *time);

/* Where Linux has kept the sequence count and the coarse clocks within the page. */
static const struct {
	size_t sequence, times;
} layouts[] = {{128, 240}, {128, 248}, {0, 120}};

static uint32_t *sequence;

static int64_t ns_from(reader *read)
{
	struct timespec time;

	return read(0, &time) == 0 ? timespec_to_ns(&time) : -1;
}

static void start_coarse(void)
{
	fake_kernel_install();
	coarse_reset();
	ck_assert_int_eq(ns_from(coarse_monotonic), kernel.now);
	ck_assert_int_eq(ns_from(coarse_realtime), kernel.now + kernel.wall_offset);
}

START_TEST(holds_until_a_tick_passes_the_floor)
{
	start_coarse();

	int64_t floor = kernel.now;

	kernel.precise_reads = 0;
	kernel.now += 9 * MS;
	kernel.last_tick = floor - 1;
	ck_assert_int_eq(ns_from(coarse_monotonic), floor);
	kernel.last_tick = floor + 4 * MS;
	ck_assert_int_eq(ns_from(coarse_monotonic), kernel.last_tick);
	ck_assert_int_eq(ns_from(coarse_realtime), kernel.last_tick + kernel.wall_offset);
	ck_assert_int_eq(kernel.precise_reads, 0);
}
END_TEST

/* The second round has a kernel that stopped ticking, which must not pass for a step. */
START_TEST(catches_up_after_a_wait)
{
	start_coarse();
	kernel.now += _i ? 500 * MS : 1000;
	clocks_catch_up();
	ck_assert_int_eq(ns_from(coarse_monotonic), kernel.now);
	ck_assert_int_eq(ns_from(coarse_realtime), kernel.now + kernel.wall_offset);
}
END_TEST

START_TEST(follows_large_steps_at_once)
{
	start_coarse();
	fake_kernel_step(_i ? 60000 * MS : -60000 * MS);
	ck_assert_int_eq(ns_from(coarse_realtime), kernel.now + kernel.wall_offset);
	ck_assert_int_eq(ns_from(coarse_monotonic), kernel.now);

	/* The floor from before the step must not come back as the clock nears it again. */
	kernel.now += 59999 * MS;
	fake_kernel_tick();
	ck_assert_int_eq(ns_from(coarse_realtime), kernel.now + kernel.wall_offset);
}
END_TEST

START_TEST(sits_out_a_small_step_back)
{
	start_coarse();

	int64_t before = ns_from(coarse_realtime);

	fake_kernel_step(-5 * MS);
	ck_assert_int_eq(ns_from(coarse_realtime), before);
	clocks_catch_up();
	ck_assert_int_eq(ns_from(coarse_realtime), kernel.now + kernel.wall_offset);
}
END_TEST

/* Returns the end of an area whose only readable page is the fake kernel's. */
static char *map_data_page(int layout)
{
	char *area = mmap(NULL, AREA_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *page = area + 2 * PAGE_SIZE;

	ck_assert_int_eq(mprotect(page, PAGE_SIZE, PROT_READ | PROT_WRITE), 0);
	fake_kernel_install();
	sequence = (uint32_t *)(page + layouts[layout].sequence);
	kernel.shown = (struct timespec *)(page + layouts[layout].times);
	fake_kernel_tick();
	return area + AREA_SIZE;
}

static void expect_cached_reads(int calls_to_vdso)
{
	kernel.coarse_reads = 0;
	for (int i = 0; i < 3; i++) {
		ck_assert_int_eq(ns_from(coarse_cache_monotonic), kernel.last_tick);
		ck_assert_int_eq(ns_from(coarse_cache_realtime),
				 kernel.last_tick + kernel.wall_offset);
	}
	ck_assert_int_eq(kernel.coarse_reads, calls_to_vdso);
}

START_TEST(cache_asks_the_vdso_once_a_tick)
{
	ck_assert(coarse_cache_start(map_data_page(_i)));
	fake_kernel_tick();
	expect_cached_reads(2);
	fake_kernel_step(-1000 * MS);
	expect_cached_reads(2);
	++*sequence;
	expect_cached_reads(6);
	++*sequence;
	expect_cached_reads(0);
	coarse_cache_stop();
	expect_cached_reads(6);
}
END_TEST

START_TEST(cache_is_not_misled_by_a_dead_copy)
{
	ck_assert(coarse_cache_start(map_data_page(0)));
	kernel.shown = NULL;
	expect_cached_reads(6);
	fake_kernel_tick();
	expect_cached_reads(6);
}
END_TEST

START_TEST(cache_does_without_the_page)
{
	char *end = map_data_page(0);

	kernel.shown[1].tv_sec++; /* as in a time namespace */
	ck_assert(!coarse_cache_start(end));
	expect_cached_reads(6);
}
END_TEST

START_TEST(cache_agrees_with_the_real_kernel)
{
	vdso_init();
	if (!vdso.clock_gettime)
		return;
	coarse_cache_start(vdso.image);
	for (int64_t end = clock_now(CLOCK_MONOTONIC_COARSE) + 50 * MS, before = 0; before < end;) {
		int64_t cached = ns_from(coarse_cache_monotonic);
		int64_t after = clock_now(CLOCK_MONOTONIC_COARSE);

		if (cached < before || cached > after)
			ck_abort_msg("%ld is not between %ld and %ld", cached, before, after);
		before = after;
	}
}
END_TEST

void add_coarse_tests(TCase *tests)
{
	tcase_add_test(tests, holds_until_a_tick_passes_the_floor);
	tcase_add_loop_test(tests, catches_up_after_a_wait, 0, 2);
	tcase_add_loop_test(tests, follows_large_steps_at_once, 0, 2);
	tcase_add_test(tests, sits_out_a_small_step_back);
	tcase_add_loop_test(tests, cache_asks_the_vdso_once_a_tick, 0, COUNT_OF(layouts));
	tcase_add_test(tests, cache_is_not_misled_by_a_dead_copy);
	tcase_add_test(tests, cache_does_without_the_page);
	tcase_add_test(tests, cache_agrees_with_the_real_kernel);
}
