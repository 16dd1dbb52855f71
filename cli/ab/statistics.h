/*
 * Is one set of measurements larger than another, and by how much?
 *
 * Timings are skewed and have outliers, so we use ranks and assume no distribution. The ratio is
 * the median of all pairwise ratios (Hodges-Lehmann), and its interval holds the ratios that a
 * Mann-Whitney test would not reject. A bootstrap was rejected: with five or ten runs its intervals
 * are too narrow.
 */
#ifndef MN_CLI_AB_STATISTICS_H
#define MN_CLI_AB_STATISTICS_H

#include <stddef.h>

/* With fewer runs on each side, even total separation happens by chance more than 5% of the time.
 */
enum { STATISTICS_MIN_RUNS = 4 };

struct samples {
	const double *values;
	size_t count; /* at least 1 */
};

enum difference {
	DIFFERENCE_TOO_FEW_RUNS,
	DIFFERENCE_UNCLEAR,
	DIFFERENCE_LOWER,
	DIFFERENCE_HIGHER
};

/* The candidate against the baseline. A figure that does not exist is NAN or infinite. */
struct comparison {
	double ratio, low, high; /* low to high is the 95% confidence interval */
	enum difference difference;
};

double statistics_median(struct samples samples);
struct comparison statistics_compare(struct samples baseline, struct samples candidate);

#endif
