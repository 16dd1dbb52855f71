/* The TSC's features and fences, and the ticks that are built on it. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/unit/clock/units.h"
#include "vdso/clock.h"
#include "vdso/clocksource.h"
#include "vdso/ticks.h"
#include "vdso/vdso.h"

static int (*real_gettime)(clockid_t clock, struct timespec *time);
static int64_t clock_jump;

static bool cpuinfo_has(const char *word)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char *text = NULL;
	size_t size;

	ck_assert_ptr_nonnull(file);
	ck_assert_int_gt(getdelim(&text, &size, '\0', file), 0);

	bool found = clocksource_list_has(text, word);

	free(text);
	fclose(file);
	return found;
}

START_TEST(features_agree_with_the_kernel)
{
	struct tsc_features features = tsc_features();

	ck_assert_int_eq(features.vendor == CPU_INTEL, cpuinfo_has("GenuineIntel"));
	ck_assert_int_eq(features.vendor == CPU_AMD, cpuinfo_has("AuthenticAMD"));
	ck_assert_int_eq(features.has_rdtscp, cpuinfo_has("rdtscp"));
	ck_assert_int_eq(features.invariant, cpuinfo_has("nonstop_tsc"));
}
END_TEST

START_TEST(fence_follows_from_the_features)
{
	struct tsc_features features = {.vendor = _i};

	ck_assert_int_eq(tsc_best_fence(features), _i == CPU_INTEL ? TSC_LFENCE : TSC_MFENCE);
	features.has_rdtscp = true;
	ck_assert_int_eq(tsc_best_fence(features), TSC_RDTSCP);
}
END_TEST

START_TEST(every_fence_reads_the_same_rising_counter)
{
	cpu_set_t here;

	if (_i == TSC_RDTSCP && !tsc_features().has_rdtscp)
		return;
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	ck_assert_int_eq(sched_setaffinity(0, sizeof here, &here), 0);

	uint64_t first = tsc_read(), last = first;

	for (int i = 0; i < 100000; i++) {
		uint64_t now = tsc_read_ordered(_i);

		if (now < last)
			ck_abort_msg("%lu came after %lu", now, last);
		last = now;
	}
	ck_assert_uint_gt(last, first);
	ck_assert_uint_le(last, tsc_read_ordered(TSC_MFENCE));
}
END_TEST

/* Clock reads bracket each end, so a delay anywhere only widens what is allowed. */
static void expect_rate_within(int64_t one_part_in)
{
	int64_t outer = -clock_now(CLOCK_MONOTONIC);
	uint64_t ticks = -ticks_now_ordered();
	int64_t inner = -clock_now(CLOCK_MONOTONIC);

	usleep(20000);
	inner += clock_now(CLOCK_MONOTONIC);
	ticks += ticks_now_ordered();
	outer += clock_now(CLOCK_MONOTONIC);
	ck_assert_int_ge(ticks_to_ns(ticks), inner - inner / one_part_in);
	ck_assert_int_le(ticks_to_ns(ticks), outer + outer / one_part_in);
	ck_assert_int_le(labs((int64_t)ticks_to_ns(ns_to_ticks(NS_PER_SECOND)) - NS_PER_SECOND),
			 10);
}

static void calibrate_twice(void)
{
	usleep(10000);
	ticks_calibrate();
	usleep(50000);
	ticks_calibrate();
}

START_TEST(uses_the_tsc_if_trusted_and_refines_its_rate)
{
	bool trusted = tsc_features().invariant && clocksource_offers_tsc();

	vdso_init();
	ticks_init();
	ck_assert_int_eq(ticks_scale.source, trusted ? TICKS_TSC : TICKS_CLOCK);
	expect_rate_within(10);
	calibrate_twice();
	expect_rate_within(1000);
	ck_assert_uint_ge(ns_to_ticks(UINT64_MAX), UINT64_MAX / 2);
}
END_TEST

static int jumping_gettime(clockid_t clock, struct timespec *time)
{
	int result = real_gettime(clock, time);

	*time = ns_to_timespec(timespec_to_ns(time) + clock_jump);
	return result;
}

START_TEST(one_spoilt_span_leaves_the_rate_alone)
{
	real_gettime = clock_gettime;
	vdso.clock_gettime = jumping_gettime;
	ticks_init();
	calibrate_twice();
	clock_jump = 10 * NS_PER_SECOND;
	ticks_calibrate();
	expect_rate_within(1000);
}
END_TEST

static int64_t fixed_time(void)
{
	return 42;
}

START_TEST(counts_nanoseconds_when_the_kernel_cannot_vouch)
{
	struct rlimit files;

	ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &files), 0);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){.rlim_cur = 0, .rlim_max = files.rlim_max});
	ticks_init();
	setrlimit(RLIMIT_NOFILE, &files);
	ticks_calibrate();
	ck_assert_int_eq(ticks_scale.source, TICKS_CLOCK);
	ck_assert_uint_eq(ticks_to_ns(123456789), 123456789);

	int64_t before = clock_now(CLOCK_MONOTONIC), now = (int64_t)ticks_now();

	ck_assert_int_le(before, now);
	ck_assert_int_le(now, clock_now(CLOCK_MONOTONIC));
	ticks_fallback = fixed_time;
	ck_assert_uint_eq(ticks_now(), 42);
}
END_TEST

void add_ticks_tests(TCase *tests)
{
	tcase_add_test(tests, features_agree_with_the_kernel);
	tcase_add_loop_test(tests, fence_follows_from_the_features, CPU_UNKNOWN, CPU_AMD + 1);
	tcase_add_loop_test(tests, every_fence_reads_the_same_rising_counter, TSC_MFENCE,
			    TSC_RDTSCP + 1);
	tcase_add_test(tests, uses_the_tsc_if_trusted_and_refines_its_rate);
	tcase_add_test(tests, one_spoilt_span_leaves_the_rate_alone);
	tcase_add_test(tests, counts_nanoseconds_when_the_kernel_cannot_vouch);
}
