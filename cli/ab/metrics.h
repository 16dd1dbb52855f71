/*
 * What a run is measured by. A run's metrics are a JSON object of name: number, in base units
 * (seconds, bytes). Some come from the kernel; the rest are read from a load generator's output.
 */
#ifndef MN_CLI_AB_METRICS_H
#define MN_CLI_AB_METRICS_H

#include "cli/common/problem.h"
#include "cli/common/text.h"

struct metric {
	const char *name, *label;
	const char *unit;	   /* "s", "B", "/s" or "" */
	const char *better;	   /* "higher", "lower", or NULL if we cannot know */
	const char *superseded_by; /* a total says little when the per-request figure is known */
};

/* In the order of the report, ending with a NULL name. */
extern const struct metric builtin_metrics[];

/* NULL for a metric of the user's. */
const struct metric *metrics_find(const char *name);

/* 0 if there is none. */
double metrics_get(const json_t *metrics, const char *name);
void metrics_set(json_t *metrics, const char *name, double value);
void metrics_add(json_t *metrics, const char *name, double value);

/* Whether the program is one whose output we understand. */
bool metrics_knows_tool(const char *program);

/* Adds what wrk, ApacheBench or sysbench printed, if the output is theirs. */
void metrics_read_tools(json_t *metrics, const char *output);

/* A metric given as NAME=REGEX. */
struct custom_metric {
	char *name;
	GRegex *regex;
};

bool custom_metric_parse(struct custom_metric *metric, const char *definition, GError **error);
bool custom_metric_read(const struct custom_metric *metric, json_t *metrics, const char *output,
			GError **error);

#endif
