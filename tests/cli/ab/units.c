/* The parts of `mnthread ab` that compute, on fixed data. outputs/ holds real tools' reports. */
#include <check.h>
#include <math.h>

#include "cli/ab/report.h"
#include "cli/ab/statistics.h"
#include "cli/common/stats_file.h"

#define SAMPLES(...) \
	((struct samples){(double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__}))})
#define assert_near(actual, expected) ck_assert_double_eq_tol(actual, expected, 1e-9 * (expected))

enum { MOST_RUNS = 40, TRIALS = 2000 };

START_TEST(median_of_odd_and_even_counts)
{
	assert_near(statistics_median(SAMPLES(9, 1, 4)), 4);
	assert_near(statistics_median(SAMPLES(9, 1, 4, 2)), 3);
}

/* The largest Mann-Whitney U that is significant at 5%, two-sided. */
static const struct {
	size_t n, m;
	long u;
	long slack; /* where the normal approximation is used, it may err towards a wider interval
		     */
} critical[] = {{4, 4, 0, 0},	  {5, 5, 2, 0},	    {5, 6, 3, 0},    {10, 10, 23, 0},
		{20, 20, 127, 0}, {30, 30, 317, 0}, {40, 40, 596, 1}};

START_TEST(interval_follows_the_exact_distribution)
{
	double baseline[MOST_RUNS], candidate[MOST_RUNS];
	size_t n = critical[_i].n, m = critical[_i].m;

	/* The pairwise ratios are exactly 1.001^k, for k from 0 to n * m - 1. */
	for (size_t i = 0; i < MOST_RUNS; i++) {
		baseline[i] = pow(1.001, -(double)i);
		candidate[i] = pow(1.001, (double)(i * n));
	}
	struct comparison found =
		statistics_compare((struct samples){baseline, n}, (struct samples){candidate, m});
	long u = lround(log(found.low) / log(1.001));

	ck_assert_int_le(u, critical[_i].u);
	ck_assert_int_ge(u, critical[_i].u - critical[_i].slack);
	assert_near(found.high, pow(1.001, (double)(n * m - 1 - u)));
	assert_near(found.ratio, pow(1.001, (double)(n * m - 1) / 2));
}

START_TEST(no_verdict_from_three_runs)
{
	ck_assert_int_eq(statistics_compare(SAMPLES(1, 1, 1), SAMPLES(9, 9, 9)).difference,
			 DIFFERENCE_TOO_FEW_RUNS);
}

START_TEST(a_consistent_but_tiny_difference_is_not_clear)
{
	ck_assert_int_eq(
		statistics_compare(SAMPLES(1000, 1001, 1000, 1001), SAMPLES(1004, 1005, 1004, 1005))
			.difference,
		DIFFERENCE_UNCLEAR);
}

START_TEST(an_outlier_does_not_hide_a_difference)
{
	struct comparison found = statistics_compare(SAMPLES(100, 101, 99, 100, 102, 98, 100, 1),
						     SAMPLES(80, 81, 79, 80, 82, 78, 80, 80));

	ck_assert_int_eq(found.difference, DIFFERENCE_LOWER);
	ck_assert_double_eq_tol(found.ratio, 0.8, 0.01);
}

START_TEST(zeros_compare)
{
	struct samples zeros = SAMPLES(0, 0, 0, 0), some = SAMPLES(1, 2, 3, 4);

	ck_assert_int_eq(statistics_compare(zeros, zeros).difference, DIFFERENCE_UNCLEAR);
	ck_assert_int_eq(statistics_compare(zeros, some).difference, DIFFERENCE_HIGHER);
	ck_assert_int_eq(statistics_compare(some, zeros).difference, DIFFERENCE_LOWER);
}

/* How often ten runs a side, with a long tail of slow ones, give each verdict. */
static int count_verdicts(double slowdown, enum difference wanted)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	double runs[2][10];
	int count = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		for (int i = 0; i < 20; i++)
			runs[i % 2][i / 2] = (i % 2 ? slowdown : 1) *
					     (1 - 0.06 * log(1 - g_rand_double(random)));
		count += statistics_compare((struct samples){runs[0], 10},
					    (struct samples){runs[1], 10})
				 .difference == wanted;
	}
	return count;
}

START_TEST(error_rates_on_skewed_noise)
{
	ck_assert_int_ge(count_verdicts(1, DIFFERENCE_UNCLEAR), TRIALS * 95 / 100);
	ck_assert_int_ge(count_verdicts(1.2, DIFFERENCE_HIGHER), TRIALS * 99 / 100);
}

static const struct {
	const char *tool, *appended, *metric;
	double value;
} readings[] = {
	{"wrk", "", "throughput", 38598.26},
	{"wrk", "", "requests", 39275},
	{"wrk", "", "latency_mean", 0.92e-3},
	{"wrk", "", "latency_p50", 123e-6},
	{"wrk", "", "latency_p99", 10.33e-3},
	{"wrk", "     99%    1.50m\n", "latency_p99", 90},
	{"wrk",
	 "  Socket errors: connect 1, read 2, write 3, timeout 4\n  Non-2xx or 3xx responses: 5\n",
	 "load_errors", 15},
	{"ab", "", "throughput", 5442.06},
	{"ab", "", "requests", 500},
	{"ab", "", "latency_mean", 0.919e-3},
	{"ab", "", "latency_p99", 6e-3},
	{"ab", "Failed requests:        3\nNon-2xx responses:      4\n", "load_errors", 7},
	{"sysbench", "", "throughput", 633 / 1.0033},
	{"sysbench", "", "latency_p95", 10.46e-3},
};

START_TEST(reads_load_generators)
{
	g_autofree char *path = g_strdup_printf("outputs/%s.txt", readings[_i].tool);
	g_autofree char *report = NULL;
	g_autoptr(json_t) metrics = json_object();

	ck_assert(g_file_get_contents(path, &report, NULL, NULL));
	g_autofree char *output = g_strconcat(report, readings[_i].appended, NULL);

	metrics_read_tools(metrics, output);
	assert_near(metrics_get(metrics, readings[_i].metric), readings[_i].value);
}

static const struct {
	const char *output;
	double value; /* 0 if it must be refused */
} custom_readings[] = {{"n=1\nn=2.5\n", 2.5},
		       {"n=1,234,567\n", 1234567},
		       {"n=1e3", 1000},
		       {"n=1,5", 0},
		       {"n=nan", 0},
		       {"n=-1", 0},
		       {"m=1", 0}};

START_TEST(reads_custom_metrics)
{
	g_autoptr(json_t) metrics = json_object();
	struct custom_metric metric;

	ck_assert(custom_metric_parse(&metric, " count =^n=(\\S+)", NULL));
	ck_assert_int_eq(custom_metric_read(&metric, metrics, custom_readings[_i].output, NULL),
			 custom_readings[_i].value > 0);
	ck_assert_double_eq(metrics_get(metrics, "count"), custom_readings[_i].value);
}

static const struct {
	double value;
	const char *unit, *text;
} quantities[] = {{0.00125, "s", "1.25 ms"},   {0.9999, "s", "1.00 s"},	 {4000, "s", "4000 s"},
		  {48 << 20, "B", "48.0 MiB"}, {103400, "/s", "103k/s"}, {1009, "", "1009"},
		  {0.0123, "", "0.0123"},      {2.5e6, "", "2.50M"}};

START_TEST(formats_quantities)
{
	g_autofree char *text = report_quantity(quantities[_i].value, quantities[_i].unit);

	ck_assert_str_eq(text, quantities[_i].text);
}

START_TEST(stats_keep_unknown_keys_and_text)
{
	static const char text[] = "format_version 1\nnew_counter 7\ninactive_reason a b  c\n";
	g_autoptr(json_t) stats = stats_file_parse(text, strlen(text), NULL);

	ck_assert_int_eq(stats_number(stats, "new_counter"), 7);
	ck_assert_str_eq(json_text(stats, "inactive_reason"), "a b  c");
}

static const char *const bad_stats[][2] = {
	{"", "empty"},
	{"root:x:0:0\n", "no format_version"},
	{"format_version 2\n{}\n", "newer"},
	{"format_version 1\npid 12", "line 2"},
	{"format_version 1\npid 1\npid 2\n", "line 3"},
};

START_TEST(bad_stats_are_explained)
{
	g_autoptr(GError) error = NULL;

	ck_assert_ptr_null(stats_file_parse(bad_stats[_i][0], strlen(bad_stats[_i][0]), &error));
	ck_assert_msg(strstr(error->message, bad_stats[_i][1]), "%s", error->message);
}

int main(void)
{
	Suite *suite = suite_create("ab");
	TCase *tests = tcase_create("ab");
	SRunner *runner = srunner_create(suite);

	tcase_add_test(tests, median_of_odd_and_even_counts);
	tcase_add_loop_test(tests, interval_follows_the_exact_distribution, 0,
			    G_N_ELEMENTS(critical));
	tcase_add_test(tests, no_verdict_from_three_runs);
	tcase_add_test(tests, a_consistent_but_tiny_difference_is_not_clear);
	tcase_add_test(tests, an_outlier_does_not_hide_a_difference);
	tcase_add_test(tests, zeros_compare);
	tcase_add_test(tests, error_rates_on_skewed_noise);
	tcase_add_loop_test(tests, reads_load_generators, 0, G_N_ELEMENTS(readings));
	tcase_add_loop_test(tests, reads_custom_metrics, 0, G_N_ELEMENTS(custom_readings));
	tcase_add_loop_test(tests, formats_quantities, 0, G_N_ELEMENTS(quantities));
	tcase_add_test(tests, stats_keep_unknown_keys_and_text);
	tcase_add_loop_test(tests, bad_stats_are_explained, 0, G_N_ELEMENTS(bad_stats));
	suite_add_tcase(suite, tests);
	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
