/* The scheduler's own account of a run, and the check that there was M:N scheduling to compare. */
#ifndef MN_CLI_AB_COUNTERS_H
#define MN_CLI_AB_COUNTERS_H

#include "cli/common/stats_file.h"

/* Adds up the processes' counters. Fails, with the reason, unless some process ran M:N. */
bool counters_collect(const char *stats_folder, const char *program, json_t *counters,
		      json_t *warnings, GError **error);

#endif
