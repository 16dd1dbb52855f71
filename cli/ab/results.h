/*
 * The results of a comparison, held as the JSON document that --json writes (docs/ab.md describes
 * it). The reports are drawn from the same document, so no two outputs can disagree.
 */
#ifndef MN_CLI_AB_RESULTS_H
#define MN_CLI_AB_RESULTS_H

#include "cli/ab/plan.h"

json_t *results_new(const struct plan *plan);

/* Names the primary metric, from the first run. Fails if a run does not have it. */
bool results_check_primary(json_t *results, const struct plan *plan, const json_t *run,
			   GError **error);

/* Adds what trial_run() returned to the point at index `point` of the sweep. */
void results_add_run(json_t *results, const struct plan *plan, size_t point, enum side side,
		     json_t *run);

/* Compares the sides at each point. `problem` says why the runs ended early, or is NULL. */
void results_finish(json_t *results, const char *status, const char *problem);

/* A string member of the document, or NULL. */
static inline const char *json_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

#endif
