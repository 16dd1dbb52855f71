/* See results.h. */
#include "cli/ab/results.h"

#include <math.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/ab/statistics.h"
#include "cli/common/proc.h"
#include "cli/common/runtime_options.h"

enum { FORMAT_VERSION = 1 };

static const char *const side_keys[SIDES] = {"baseline", "candidate"};

static json_t *describe_machine(void)
{
	g_autofree char *processors = proc_read("/proc/cpuinfo");
	g_autofree char *model = proc_value(processors, "model name");
	g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
	struct utsname kernel;
	char libc[64] = "";
	double load = 0;
	cpu_set_t allowed;
	long cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
			    ? CPU_COUNT(&allowed)
			    : sysconf(_SC_NPROCESSORS_ONLN);

	uname(&kernel);
	confstr(_CS_GNU_LIBC_VERSION, libc, sizeof(libc));
	getloadavg(&load, 1);
	return json_pack("{so sI sI so so ss sf}", "cpu", text_to_json(model), "cpus",
			 (json_int_t)cpus, "memory_bytes",
			 (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "system",
			 text_to_json(system), "kernel", text_to_json(kernel.release), "libc", libc,
			 "load_average", load);
}

static json_t *describe_setup(const struct plan *plan)
{
	const struct workload *workload = &plan->workload;
	g_autofree char *command = text_from_words(workload->command);
	g_auto(GStrv) environment = runtime_options_apply(g_get_environ(), workload->options);
	json_t *options = json_array();
	json_t *setup = json_object();

	for (char **variable = environment; *variable; variable++)
		if (g_str_has_prefix(*variable, "MNTHREAD_"))
			json_array_append_new(options, text_to_json(*variable));
	json_object_set_new(setup, "command", text_to_json(command));
	json_object_set_new(setup, "load", text_to_json(workload->load));
	json_object_set_new(setup, "port", plan->port ? json_integer(plan->port) : json_null());
	json_object_set_new(setup, "ready", text_to_json(workload->ready));
	json_object_set_new(setup, "prepare", text_to_json(workload->prepare));
	json_object_set_new(setup, "cleanup", text_to_json(workload->cleanup));
	json_object_set_new(setup, "library", text_to_json(plan->library));
	json_object_set_new(setup, "options", options);
	json_object_set_new(setup, "runs", json_integer(plan->runs));
	json_object_set_new(setup, "warmups", json_integer(plan->warmups));
	json_object_set_new(setup, "sweep", text_to_json(plan->sweep_name));
	return setup;
}

json_t *results_new(const struct plan *plan)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *started = g_date_time_format(now, "%FT%TZ");
	json_t *results = json_pack("{ss si ss ss sn sn}", "format", "mnthread-ab",
				    "format_version", FORMAT_VERSION, "mnthread_version",
				    MNTHREAD_VERSION, "started", started, "status", "problem");

	json_object_set_new(results, "machine", describe_machine());
	json_object_set_new(results, "setup", describe_setup(plan));
	json_object_set_new(
		results, "sides",
		json_pack("{ssss}", side_keys[SIDE_BASELINE], plan_side_label(plan, SIDE_BASELINE),
			  side_keys[SIDE_CANDIDATE], plan_side_label(plan, SIDE_CANDIDATE)));
	json_object_update_new(
		results, json_pack("{sn s{} s[] s[]}", "primary", "metrics", "warnings", "points"));
	return results;
}

static void warn_once(json_t *results, json_t *warning)
{
	json_t *warnings = json_object_get(results, "warnings"), *known;
	size_t i;

	json_array_foreach(warnings, i, known) if (json_equal(known, warning)) return;
	json_array_append(warnings, warning);
}

static const char *choose_primary(json_t *results, const struct plan *plan, const json_t *metrics)
{
	if (plan->primary)
		return plan->primary;
	if (json_object_get(metrics, "throughput"))
		return "throughput";
	if (plan->custom_metrics->len > 0)
		return g_array_index(plan->custom_metrics, struct custom_metric, 0).name;
	if (plan->workload.load) {
		g_autoptr(json_t) warning = json_string(
			"the load's output is not one we know, so the verdict rests on how long "
			"it took; if it runs for a fixed time, give --metric");

		warn_once(results, warning);
	}
	return "wall_time";
}

bool results_check_primary(json_t *results, const struct plan *plan, const json_t *run,
			   GError **error)
{
	const json_t *metrics = json_object_get(run, "metrics");

	if (!json_text(results, "primary"))
		json_object_set_new(results, "primary",
				    json_string(choose_primary(results, plan, metrics)));
	const char *primary = json_text(results, "primary");

	return json_object_get(metrics, primary) ||
	       problem(error, "the run gave no figure for %s, the primary metric", primary);
}

void results_add_run(json_t *results, const struct plan *plan, size_t point, enum side side,
		     json_t *run)
{
	json_t *points = json_object_get(results, "points"), *warning;
	size_t i;

	if (point == json_array_size(points))
		json_array_append_new(
			points,
			json_pack("{so s[]}", "value",
				  text_to_json(plan->sweep_name ? plan->sweep_values[point] : NULL),
				  "runs"));
	json_array_foreach(json_object_get(run, "warnings"), i, warning)
	{
		g_autoptr(json_t) labelled = json_sprintf("%s: %s", plan_side_label(plan, side),
							  json_string_value(warning));

		warn_once(results, labelled);
	}
	json_array_append_new(json_object_get(json_array_get(points, point), "runs"),
			      json_pack("{ss sO sO}", "side", side_keys[side], "metrics",
					json_object_get(run, "metrics"), "counters",
					json_object_get(run, "counters")));
}

/* One side's values of a metric or counter. Empty unless every run of that side has it. */
static GArray *collect(const json_t *point, enum side side, const char *group, const char *name)
{
	GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
	json_t *run;
	size_t i;

	json_array_foreach(json_object_get(point, "runs"), i, run)
	{
		const json_t *figures = json_object_get(run, group);
		double value = metrics_get(figures, name);

		if (!g_str_equal(json_text(run, "side"), side_keys[side]))
			continue;
		if (!json_object_get(figures, name))
			return g_array_set_size(values, 0);
		g_array_append_val(values, value);
	}
	return values;
}

static struct samples samples_of(const GArray *values)
{
	return (struct samples){&g_array_index(values, double, 0), values->len};
}

static json_t *finite_or_null(double number)
{
	return isfinite(number) ? json_real(number) : json_null();
}

static const char *judge(enum difference difference, const char *better)
{
	if (difference == DIFFERENCE_TOO_FEW_RUNS)
		return "too few runs";
	if (difference == DIFFERENCE_UNCLEAR)
		return "no clear difference";
	const char *direction = difference == DIFFERENCE_HIGHER ? "higher" : "lower";

	if (!better)
		return direction;
	return g_str_equal(direction, better) ? "better" : "worse";
}

static void compare_metric(json_t *results, json_t *point, const struct metric *metric)
{
	g_autoptr(GArray) baseline = collect(point, SIDE_BASELINE, "metrics", metric->name);
	g_autoptr(GArray) candidate = collect(point, SIDE_CANDIDATE, "metrics", metric->name);

	if (baseline->len == 0 || candidate->len == 0)
		return;
	struct comparison found = statistics_compare(samples_of(baseline), samples_of(candidate));

	json_object_set_new(json_object_get(results, "metrics"), metric->name,
			    json_pack("{ss ss ss?}", "label", metric->label, "unit", metric->unit,
				      "better", metric->better));
	json_object_set_new(json_object_get(point, "comparison"), metric->name,
			    json_pack("{sf sf so so so ss}", side_keys[SIDE_BASELINE],
				      statistics_median(samples_of(baseline)),
				      side_keys[SIDE_CANDIDATE],
				      statistics_median(samples_of(candidate)), "ratio",
				      finite_or_null(found.ratio), "low", finite_or_null(found.low),
				      "high", finite_or_null(found.high), "verdict",
				      judge(found.difference, metric->better)));
}

static void summarise_counters(json_t *point)
{
	json_t *medians = json_object(), *run, *value;
	const char *name;
	size_t i;

	json_array_foreach(json_object_get(point, "runs"), i, run)
	{
		json_object_foreach(json_object_get(run, "counters"), name, value)
		{
			if (json_object_get(medians, name))
				continue;
			g_autoptr(GArray) values = collect(point, SIDE_CANDIDATE, "counters", name);

			if (values->len > 0)
				metrics_set(medians, name, statistics_median(samples_of(values)));
		}
	}
	json_object_set_new(point, "counters", medians);
}

static void summarise_point(json_t *results, json_t *point)
{
	json_t *first =
		json_object_get(json_array_get(json_object_get(point, "runs"), 0), "metrics");
	const char *primary = json_text(results, "primary"), *name;
	json_t *value;

	json_object_set_new(point, "comparison", json_object());
	json_object_foreach(first, name, value) if (!metrics_find(name))
		compare_metric(results, point, &(struct metric){name, name, "", NULL, NULL});
	for (const struct metric *metric = builtin_metrics; metric->name; metric++)
		if (!metric->superseded_by || !json_object_get(first, metric->superseded_by) ||
		    g_str_equal(metric->name, primary))
			compare_metric(results, point, metric);
	summarise_counters(point);

	const char *verdict = json_text(
		json_object_get(json_object_get(point, "comparison"), primary), "verdict");

	json_object_set_new(point, "verdict",
			    json_string(verdict ? verdict : judge(DIFFERENCE_TOO_FEW_RUNS, NULL)));
}

void results_finish(json_t *results, const char *status, const char *problem)
{
	json_t *points = json_object_get(results, "points"), *point;
	size_t i;

	json_object_set_new(results, "status", json_string(status));
	json_object_set_new(results, "problem", text_to_json(problem));
	json_array_foreach(points, i, point)
	{
		size_t planned = SIDES * metrics_get(json_object_get(results, "setup"), "runs");

		/* The runs that survived a failure are not a fair sample. */
		if (g_str_equal(status, "failed") &&
		    json_array_size(json_object_get(point, "runs")) < planned)
			json_object_update_new(point, json_pack("{s{} s{} ss}", "comparison",
								"counters", "verdict", "failed"));
		else
			summarise_point(results, point);
	}
}
