/* What the user asked `mnthread ab` to do: its command line, checked. */
#ifndef MN_CLI_AB_PLAN_H
#define MN_CLI_AB_PLAN_H

#include "cli/ab/metrics.h"

enum side { SIDE_BASELINE, SIDE_CANDIDATE, SIDES };

/* The part that a sweep varies. Shell commands are NULL if not given. */
struct workload {
	char **command;
	char *load, *ready, *prepare, *cleanup;
	char **options; /* MNTHREAD_NAME=value, for the preloaded side */
};

struct plan {
	struct workload workload; /* with {NAME} still in it */
	char *library;
	long port; /* 0 if not given */
	long runs, warmups;
	double timeout;
	gboolean allow_errors;
	gboolean both_native;
	GArray *custom_metrics; /* of struct custom_metric */
	char *primary;		/* NULL: chosen from what the first run yields */
	char *sweep_name; /* NULL if there is no sweep, which is one point with the value "" */
	char **sweep_values;
	char *json_path, *markdown_path;
};

/* Exits with a message if the command line is bad. The plan lasts as long as the process. */
const struct plan *plan_parse(char **argv);

const char *plan_side_label(const struct plan *plan, enum side side);

/* The workload at one value of the sweep. */
struct workload plan_workload(const struct plan *plan, const char *value);
void workload_clear(struct workload *workload);

#endif
