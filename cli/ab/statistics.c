/* See statistics.h. */
#include "cli/ab/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>

static const double TAIL = 0.025;
static const double NORMAL_TAIL_QUANTILE = 1.959964;
/* Code layout alone moves timings this much, so a smaller difference is never called clear. */
static const double SMALLEST_CLEAR_RATIO = 1.01;

/* Up to here the number of orderings, 60 choose 30, fits in 64 bits. */
enum { MAX_EXACT_COUNT = 30 };

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double statistics_median(struct samples samples)
{
	g_autoptr(GArray) copy = g_array_new(FALSE, FALSE, sizeof(double));

	g_array_append_vals(copy, samples.values, samples.count);
	g_array_sort(copy, by_value);
	return (g_array_index(copy, double, (samples.count - 1) / 2) +
		g_array_index(copy, double, samples.count / 2)) /
	       2;
}

/*
 * How many values of the Mann-Whitney U, counting from 0, fit in one tail. The number of orderings
 * with each U is a coefficient of the product of (1 - q^(n+i)) / (1 - q^i) for i from 1 to m.
 */
static size_t values_in_tail(size_t n, size_t m)
{
	size_t pairs = n * m;

	if (n > MAX_EXACT_COUNT || m > MAX_EXACT_COUNT) {
		double deviation = sqrt((double)(pairs * (n + m + 1)) / 12);

		return (size_t)fmax(0, (double)pairs / 2 - NORMAL_TAIL_QUANTILE * deviation + 0.5);
	}
	int64_t orderings[MAX_EXACT_COUNT * MAX_EXACT_COUNT + 1] = {1};
	double total = 1, in_tail = 0;

	for (size_t i = 1; i <= m; i++) {
		for (size_t u = pairs; u >= n + i; u--)
			orderings[u] -= orderings[u - n - i];
		for (size_t u = i; u <= pairs; u++)
			orderings[u] += orderings[u - i];
		total = total * (double)(n + i) / (double)i;
	}
	for (size_t u = 0;; u++) {
		in_tail += (double)orderings[u];
		if (in_tail > TAIL * total)
			return u;
	}
}

struct comparison statistics_compare(struct samples baseline, struct samples candidate)
{
	g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));

	for (size_t i = 0; i < baseline.count; i++) {
		for (size_t j = 0; j < candidate.count; j++) {
			double from = baseline.values[i], to = candidate.values[j];
			double ratio = from == to ? 1 : to / from;

			g_array_append_val(ratios, ratio);
		}
	}
	g_array_sort(ratios, by_value);

	const double *sorted = &g_array_index(ratios, double, 0);
	size_t pairs = ratios->len, tail = values_in_tail(baseline.count, candidate.count);
	/* The geometric midpoint, so that swapping the sides gives exactly the inverse. */
	struct comparison result = {sqrt(sorted[(pairs - 1) / 2] * sorted[pairs / 2]), NAN, NAN,
				    DIFFERENCE_TOO_FEW_RUNS};

	if (tail == 0)
		return result;
	result.low = sorted[tail - 1];
	result.high = sorted[pairs - tail];
	if (result.low > 1 && result.ratio >= SMALLEST_CLEAR_RATIO)
		result.difference = DIFFERENCE_HIGHER;
	else if (result.high < 1 && result.ratio <= 1 / SMALLEST_CLEAR_RATIO)
		result.difference = DIFFERENCE_LOWER;
	else
		result.difference = DIFFERENCE_UNCLEAR;
	return result;
}
