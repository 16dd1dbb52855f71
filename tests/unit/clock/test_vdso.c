/* clock_now() with and without the vDSO, and the kernel's lists of clock sources. */
#include <errno.h>
#include <sys/auxv.h>

#include "tests/unit/clock/units.h"
#include "vdso/clock.h"
#include "vdso/clocksource.h"
#include "vdso/vdso.h"

static int64_t libc_now(clockid_t clock)
{
	struct timespec now;

	return clock_gettime(clock, &now) == 0 ? timespec_to_ns(&now) : -errno;
}

START_TEST(resolves_every_function)
{
	bool mapped = getauxval(AT_SYSINFO_EHDR) != 0;

	vdso_init();
	ck_assert_int_eq(vdso.clock_gettime && vdso.clock_getres && vdso.gettimeofday && vdso.time,
			 mapped);
}
END_TEST

/* Includes ids that the kernel refuses. */
START_TEST(agrees_with_libc_on_every_id)
{
	if (_i)
		vdso_init();
	for (clockid_t clock = -1; clock < 40; clock++) {
		int64_t before = libc_now(clock);

		errno = 0;

		int64_t now = clock_now(clock);

		ck_assert_int_eq(errno, 0);
		ck_assert_int_le(before, now);
		ck_assert_int_le(now, libc_now(clock));
	}
}
END_TEST

START_TEST(keeps_cpu_clocks_from_the_vdso)
{
	fake_kernel_install();
	ck_assert_int_gt(clock_now(CLOCK_THREAD_CPUTIME_ID), 0);
	ck_assert_int_eq(kernel.precise_reads, 0);
}
END_TEST

START_TEST(matches_whole_names_in_a_list)
{
	ck_assert(clocksource_list_has("tsc hpet \n", "tsc"));
	ck_assert(clocksource_list_has("kvm-clock tsc\n", "tsc"));
	ck_assert(clocksource_list_has("pit hpet", "hpet\n"));
	ck_assert(!clocksource_list_has("tsc-early hyperv_clocksource_tsc \n", "tsc"));
	ck_assert(!clocksource_list_has("ts", "tsc"));
	ck_assert(!clocksource_list_has("", "tsc"));
	ck_assert(!clocksource_list_has("tsc  hpet", ""));
}
END_TEST

void add_vdso_tests(TCase *tests)
{
	tcase_add_test(tests, resolves_every_function);
	tcase_add_loop_test(tests, agrees_with_libc_on_every_id, 0, 2);
	tcase_add_test(tests, keeps_cpu_clocks_from_the_vdso);
	tcase_add_test(tests, matches_whole_names_in_a_list);
}
