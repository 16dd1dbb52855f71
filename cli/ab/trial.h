/* One run of one side: prepare, start, measure, stop, check that it was a fair run, clean up. */
#ifndef MN_CLI_AB_TRIAL_H
#define MN_CLI_AB_TRIAL_H

#include "cli/ab/plan.h"

/*
 * Returns {"metrics": {...}, "counters": {...}, "warnings": [...]}, or NULL if the run failed or
 * was interrupted. No process of the run is left either way.
 */
json_t *trial_run(const struct plan *plan, const struct workload *workload, enum side side,
		  GError **error);

#endif
