/* The merged read: one read of the counter, and the right offset whenever the clock is stepped. */
#include "tests/unit/clock/units.h"
#include "vdso/clock.h"
#include "vdso/instant.h"
#include "vdso/vdso.h"

static const int64_t steps[] = {1, -1, MS, -MS, 3600000 * MS, -3600000 * MS};
static int reads_until_step;

static int64_t offset_of(struct instant instant)
{
	return instant.wall_ns - instant.monotonic_ns;
}

START_TEST(reads_the_counter_once)
{
	fake_kernel_install();
	for (int reads = 1; reads <= 3; reads++) {
		struct instant now = instant_now();

		ck_assert_int_eq(now.monotonic_ns, kernel.now);
		ck_assert_int_eq(offset_of(now), kernel.wall_offset);
		ck_assert_int_eq(kernel.precise_reads, reads);
		kernel.now += 1000;
	}
	ck_assert_int_eq(instant_now_coarse().monotonic_ns, kernel.last_tick);
	ck_assert_int_eq(kernel.precise_reads, 3);
}
END_TEST

START_TEST(sees_a_step_at_once)
{
	fake_kernel_install();
	instant_now();
	fake_kernel_step(steps[_i]);
	ck_assert_int_eq(offset_of(instant_now()), kernel.wall_offset);
	fake_kernel_step(steps[_i]);
	ck_assert_int_eq(offset_of(instant_now_coarse()), kernel.wall_offset);
}
END_TEST

static void step_when_due(clockid_t clock)
{
	(void)clock;
	if (reads_until_step-- == 0) {
		kernel.now += MS;
		fake_kernel_step(-1000 * MS);
	}
}

START_TEST(a_step_during_the_read_gives_either_side)
{
	fake_kernel_install();
	reads_until_step = _i;
	kernel.after_read = step_when_due;

	int64_t before = kernel.wall_offset, during = offset_of(instant_now());

	ck_assert_int_lt(reads_until_step, 0);
	ck_assert(during == before || during == kernel.wall_offset);
	ck_assert_int_eq(offset_of(instant_now()), kernel.wall_offset);
}
END_TEST

static void tick_always(clockid_t clock)
{
	(void)clock;
	fake_kernel_tick();
}

START_TEST(copes_with_coarse_clocks_that_never_rest)
{
	fake_kernel_install();
	kernel.after_read = tick_always;
	ck_assert_int_eq(offset_of(instant_now()), kernel.wall_offset + 1);
	ck_assert_int_eq(offset_of(instant_now_coarse()), kernel.wall_offset + 1);
}
END_TEST

START_TEST(lies_between_real_reads)
{
	vdso_init();
	for (int i = 0; i < 20000; i++) {
		int64_t wall = clock_now(CLOCK_REALTIME), monotonic = clock_now(CLOCK_MONOTONIC);
		struct instant now = instant_now();

		if (now.wall_ns < wall || now.wall_ns > clock_now(CLOCK_REALTIME) ||
		    now.monotonic_ns < monotonic || now.monotonic_ns > clock_now(CLOCK_MONOTONIC))
			ck_abort_msg("read %d is out of order", i);
	}
}
END_TEST

void add_instant_tests(TCase *tests)
{
	tcase_add_test(tests, reads_the_counter_once);
	tcase_add_loop_test(tests, sees_a_step_at_once, 0, COUNT_OF(steps));
	tcase_add_loop_test(tests, a_step_during_the_read_gives_either_side, 0, 4);
	tcase_add_test(tests, copes_with_coarse_clocks_that_never_rest);
	tcase_add_test(tests, lies_between_real_reads);
}
