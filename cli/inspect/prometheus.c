/*
 * See prometheus.h. Help comes from the declarations of the keys. Keys that differ only in a
 * reason, cause, bound or worker become one metric with a label; keys that we do not know are left
 * out.
 */
#include "cli/inspect/prometheus.h"

#include "preload/report/census.h"

static const struct {
	const char *key, *help;
} plain_metrics[] = {
	{"pid", "The process id"},
	{"active", "1 if the process runs M:N"},
#define GAUGE(field, meaning) {#field, meaning},
#include "preload/report/gauges.def"
#define COUNTER(id, key, meaning) {key, meaning},
#include "core/counters.def"
};

/* The pattern's group is the label's value. */
static const struct {
	const char *pattern, *name, *label, *help;
} labelled_metrics[] = {
	{"^threads_waiting_(\\w+)$", "threads_waiting_by_reason", "reason",
	 "Threads parked, by what they wait for"},
	{"^threads_pinned_(\\w+)$", "threads_pinned_by_cause", "cause",
	 "Threads tied to a kernel thread, by cause; one may have several"},
	{"^worker_(\\d+)_in_syscall$", "worker_in_syscall", "worker",
	 "1 if the worker is in a real syscall that may block"},
	{"^worker_(\\d+)_run_queue$", "worker_run_queue", "worker",
	 "Threads in the worker's run queue"},
	{"^worker_(\\d+)_switches_total$", "worker_switches_total", "worker",
	 "Switches on the worker"},
	{"^worker_(\\d+)_steals_total$", "worker_steals_total", "worker", "Steals by the worker"},
};

static void add_heading(GString *out, const char *name, const char *type, const char *help)
{
	if (!type)
		type = g_str_has_suffix(name, "_total") ? "counter" : "gauge";
	g_string_append_printf(out, "# HELP mnthread_%s %s\n# TYPE mnthread_%s %s\n", name, help,
			       name, type);
}

static void add_plain(GString *out, json_t *stats, const char *key, const char *help)
{
	json_t *value = json_object_get(stats, key);

	if (!json_is_integer(value))
		return;
	add_heading(out, key, NULL, help);
	g_string_append_printf(out, "mnthread_%s %lld\n", key, json_integer_value(value));
}

static void add_labelled(GString *out, json_t *stats, size_t metric)
{
	g_autoptr(GRegex) pattern = g_regex_new(labelled_metrics[metric].pattern, 0, 0, NULL);
	const char *name = labelled_metrics[metric].name, *key;
	size_t length_before = out->len;
	json_t *value;

	json_object_foreach(stats, key, value)
	{
		g_autoptr(GMatchInfo) match = NULL;

		if (!json_is_integer(value) || !g_regex_match(pattern, key, 0, &match))
			continue;
		g_autofree char *label = g_match_info_fetch(match, 1);

		if (out->len == length_before)
			add_heading(out, name, NULL, labelled_metrics[metric].help);
		g_string_append_printf(out, "mnthread_%s{%s=\"%s\"} %lld\n", name,
				       labelled_metrics[metric].label, label,
				       json_integer_value(value));
	}
}

static void add_delays(GString *out, json_t *stats)
{
	static const char name[] = "run_queue_delay_seconds";
	json_int_t so_far = 0;

	if (!json_object_get(stats, DELAY_KEY "inf"))
		return;
	add_heading(out, name, "histogram", "How long runnable threads waited for a worker");
	for (size_t i = 0; i < G_N_ELEMENTS(delay_bounds); i++) {
		g_autofree char *key = g_strconcat(DELAY_KEY, delay_bounds[i].name, NULL);
		g_autofree char *bound = g_strdup_printf("%g", (double)delay_bounds[i].ns / SECOND);

		so_far = json_integer_value(json_object_get(stats, key));
		g_string_append_printf(out, "mnthread_%s_bucket{le=\"%s\"} %lld\n", name,
				       delay_bounds[i].ns == NEVER ? "+Inf" : bound, so_far);
	}
	g_string_append_printf(out, "mnthread_%s_count %lld\n", name, so_far);
}

static void add_inactive_reason(GString *out, json_t *stats)
{
	const char *reason = json_string_value(json_object_get(stats, "inactive_reason"));

	if (!reason)
		return;
	g_autofree char *printable = text_printable(reason);

	add_heading(out, "inactive_info", NULL, "Why the process does not run M:N");
	g_string_append(out, "mnthread_inactive_info{reason=\"");
	for (const char *at = printable; *at; at++)
		g_string_append_printf(out, "%s%c", strchr("\\\"", *at) ? "\\" : "", *at);
	g_string_append(out, "\"} 1\n");
}

char *prometheus_text(json_t *stats)
{
	GString *out = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(plain_metrics); i++)
		add_plain(out, stats, plain_metrics[i].key, plain_metrics[i].help);
	for (size_t i = 0; i < G_N_ELEMENTS(labelled_metrics); i++)
		add_labelled(out, stats, i);
	add_delays(out, stats);
	add_inactive_reason(out, stats);
	return g_string_free(out, FALSE);
}
