/*
 * See metrics.h. Each load generator is a signature that recognises its output and a few patterns.
 * Where a pattern matches more than once the last match counts, since totals follow progress lines.
 */
#include "cli/ab/metrics.h"

#include <math.h>

const struct metric builtin_metrics[] = {
	{"throughput", "throughput", "/s", "higher", NULL},
	{"wall_time", "wall time", "s", "lower", "throughput"},
	{"latency_mean", "latency mean", "s", "lower", NULL},
	{"latency_p50", "latency p50", "s", "lower", NULL},
	{"latency_p90", "latency p90", "s", "lower", NULL},
	{"latency_p95", "latency p95", "s", "lower", NULL},
	{"latency_p99", "latency p99", "s", "lower", NULL},
	{"load_errors", "load errors", "", "lower", NULL},
	{"requests", "requests", "", "higher", "throughput"},
	{"cpu_per_request", "CPU per request", "s", "lower", NULL},
	{"cpu_time", "CPU time", "s", "lower", "cpu_per_request"},
	{"peak_memory", "peak memory", "B", "lower", NULL},
	{"kernel_threads", "kernel threads", "", "lower", NULL},
	{"switches_per_request", "context switches per request", "", "lower", NULL},
	{"context_switches", "context switches", "", "lower", "switches_per_request"},
	{0},
};

/* Every group of a pattern is a number, and they are added up. */
struct pattern {
	const char *metric, *regex;
	double scale; /* 0 if a time unit follows the number */
};

#define NUMBER "([0-9.]+)"
#define WRK_TIME "([0-9.]+[a-z]+)"
#define SYSBENCH_PERCENTILE(p) \
	{ \
		"latency_p" #p, "^ +" #p "th percentile: +" NUMBER, 1e-3 \
	}

static const struct tool {
	const char *program, *signature;
	struct pattern patterns[12];
} tools[] = {
	{"wrk",
	 "^ +\\d+ threads and \\d+ connections$",
	 {{"throughput", "^Requests/sec: +" NUMBER, 1},
	  {"requests", "^ +" NUMBER " requests in ", 1},
	  {"latency_mean", "^ +Latency +" WRK_TIME, 0},
	  {"latency_p50", "^ +50(?:\\.0+)?% +" WRK_TIME, 0},
	  {"latency_p90", "^ +90(?:\\.0+)?% +" WRK_TIME, 0},
	  {"latency_p99", "^ +99(?:\\.0+)?% +" WRK_TIME, 0},
	  {"load_errors",
	   "Socket errors: connect (\\d+), read (\\d+), write (\\d+), timeout (\\d+)", 1},
	  {"load_errors", "Non-2xx or 3xx responses: " NUMBER, 1}}},
	{"ab",
	 "^This is ApacheBench",
	 {{"throughput", "^Requests per second: +" NUMBER, 1},
	  {"requests", "^Complete requests: +" NUMBER, 1},
	  {"latency_mean", "^Time per request: +" NUMBER " \\[ms\\] \\(mean\\)", 1e-3},
	  {"latency_p50", "^ +50% +" NUMBER, 1e-3},
	  {"latency_p90", "^ +90% +" NUMBER, 1e-3},
	  {"latency_p99", "^ +99% +" NUMBER, 1e-3},
	  {"load_errors", "^Failed requests: +" NUMBER, 1},
	  {"load_errors", "^Write errors: +" NUMBER, 1},
	  {"load_errors", "^Non-2xx responses: +" NUMBER, 1}}},
	{"sysbench",
	 "^sysbench \\d",
	 {{"requests", "^ +total number of events: +" NUMBER, 1},
	  {"load_seconds", "^ +(?:total time|time elapsed): +" NUMBER, 1},
	  {"latency_mean", "^ +avg: +" NUMBER, 1e-3},
	  SYSBENCH_PERCENTILE(50),
	  SYSBENCH_PERCENTILE(90),
	  SYSBENCH_PERCENTILE(95),
	  SYSBENCH_PERCENTILE(99),
	  {"load_errors", "^ +reconnects: +" NUMBER, 1}}},
};

const struct metric *metrics_find(const char *name)
{
	for (const struct metric *metric = builtin_metrics; metric->name; metric++)
		if (g_str_equal(metric->name, name))
			return metric;
	return NULL;
}

double metrics_get(const json_t *metrics, const char *name)
{
	return json_number_value(json_object_get(metrics, name));
}

void metrics_set(json_t *metrics, const char *name, double value)
{
	json_object_set_new(metrics, name, json_real(value));
}

void metrics_add(json_t *metrics, const char *name, double value)
{
	metrics_set(metrics, name, metrics_get(metrics, name) + value);
}

bool metrics_knows_tool(const char *program)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
		if (g_str_equal(basename(program), tools[i].program))
			return true;
	return false;
}

/* The whole match and then its groups, or NULL. */
static char **last_match(const GRegex *regex, const char *output)
{
	g_autoptr(GMatchInfo) match = NULL;
	char **groups = NULL;

	for (g_regex_match(regex, output, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_strfreev(groups);
		groups = g_match_info_fetch_all(match);
	}
	return groups;
}

static void read_pattern(json_t *metrics, const struct pattern *pattern, const char *output)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern->regex, G_REGEX_MULTILINE, 0, NULL);
	g_auto(GStrv) groups = last_match(regex, output);

	if (!groups)
		return;
	for (char **group = groups + 1; *group; group++) {
		char *unit;
		double number = g_ascii_strtod(*group, &unit);

		metrics_add(
			metrics, pattern->metric,
			number * (pattern->scale > 0 ? pattern->scale : text_unit_seconds(unit)));
	}
}

void metrics_read_tools(json_t *metrics, const char *output)
{
	for (const struct tool *tool = tools; tool < tools + G_N_ELEMENTS(tools); tool++) {
		if (!g_regex_match_simple(tool->signature, output, G_REGEX_MULTILINE, 0))
			continue;
		metrics_set(metrics, "load_errors", 0);
		for (const struct pattern *pattern = tool->patterns; pattern->metric; pattern++)
			read_pattern(metrics, pattern, output);
		break;
	}

	/* sysbench prints a rate for only some of its tests. */
	double seconds = metrics_get(metrics, "load_seconds");

	if (seconds > 0)
		metrics_set(metrics, "throughput", metrics_get(metrics, "requests") / seconds);
	json_object_del(metrics, "load_seconds");
}

bool custom_metric_parse(struct custom_metric *metric, const char *definition, GError **error)
{
	const char *equals = strchr(definition, '=');

	if (!equals || !g_utf8_validate(definition, -1, NULL))
		return problem(error, "expected NAME=REGEX");
	metric->name = g_strstrip(g_strndup(definition, equals - definition));
	if (!*metric->name)
		return problem(error, "the name is empty");
	metric->regex = g_regex_new(equals + 1, G_REGEX_MULTILINE, 0, error);
	return metric->regex &&
	       (g_regex_get_capture_count(metric->regex) == 1 ||
		problem(error, "the expression needs exactly one group, around the "
			       "number, as in 'rate=([0-9.]+) ops/s'"));
}

bool custom_metric_read(const struct custom_metric *metric, json_t *metrics, const char *output,
			GError **error)
{
	g_auto(GStrv) groups = last_match(metric->regex, output);

	if (!groups || !groups[1])
		return problem(error, "printed nothing that matches --metric %s", metric->name);

	/* Commas must group thousands, so that 1,5 is refused and not read as 15. */
	bool grouped = g_regex_match_simple("^ *\\d{1,3}(,\\d{3})+(\\.\\d*)? *$", groups[1], 0, 0);
	g_auto(GStrv) parts = g_strsplit(groups[1], ",", grouped ? -1 : 1);
	g_autofree char *digits = g_strstrip(g_strjoinv("", parts));
	char *rest;
	double value = g_ascii_strtod(digits, &rest);

	if (rest == digits || *rest || !isfinite(value) || value < 0) {
		g_autofree char *shown = text_printable(groups[1]);

		return problem(
			error,
			"printed '%.40s' for --metric %s, which is not a number of 0 or more",
			shown, metric->name);
	}
	metrics_set(metrics, metric->name, value);
	return true;
}
