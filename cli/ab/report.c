/*
 * See report.h. Text and Markdown have the same content and differ only in how a line and a table
 * are set. Everything passes through escape(), since commands and metric names are the user's.
 */
#include "cli/ab/report.h"

#include <math.h>

#include "cli/ab/statistics.h"

enum { COLUMNS = 6 };

struct report {
	GString *out;
	bool markdown;
	json_t *results;
	const char *baseline, *candidate;
	GPtrArray *cells; /* of the table being built, row by row */
};

static char *three_digits(double value, const char *suffix)
{
	int decimals = value >= 99.95 || value == 0 ? 0 : value >= 9.995 ? 1 : 2;

	if (value > 0 && value < 0.9995)
		return g_strdup_printf("%#.3g%s", value, suffix);
	return g_strdup_printf("%.*f%s", decimals, value, suffix);
}

char *report_quantity(double value, const char *unit)
{
	static const char *const times[] = {" ns", " us", " ms", " s", NULL};
	static const char *const sizes[] = {" B", " KiB", " MiB", " GiB", NULL};
	static const char *const rates[] = {"/s", "k/s", "M/s", "G/s", NULL};
	static const char *const counts[] = {"", "k", "M", "G", "T", NULL};
	const char *const *suffix = g_str_equal(unit, "/s") ? rates : counts;
	double step = 1000;

	if (!*unit && value == floor(value) && value < 100000)
		return g_strdup_printf("%.0f", value);
	if (g_str_equal(unit, "s")) {
		suffix = value == 0 ? times + 2 : times;
		value *= 1e9;
	} else if (g_str_equal(unit, "B")) {
		suffix = sizes;
		step = 1024;
	}
	for (; value >= step - 0.5 && suffix[1]; suffix++)
		value /= step;
	return three_digits(value, *suffix);
}

static char *escape(const struct report *report, const char *text)
{
	g_autofree char *printable = text_printable(text);
	GString *escaped = g_string_new(NULL);

	for (const char *at = printable; *at; at++) {
		if (report->markdown && strchr("\\`*_[]<>|&~#$!@", *at))
			g_string_append_c(escaped, '\\');
		g_string_append_c(escaped, *at);
	}
	return g_string_free(escaped, FALSE);
}

/* A labelled line, which in Markdown is an item of a list. */
static G_GNUC_PRINTF(3, 4) void line(struct report *report, const char *label, const char *format,
				     ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	g_autofree char *escaped = escape(report, text);

	if (report->markdown)
		g_string_append_printf(report->out, "- **%s** %s\n", label, escaped);
	else
		g_string_append_printf(report->out, "%-11s%s\n", label, escaped);
}

static void cell(struct report *report, const char *text)
{
	g_ptr_array_add(report->cells, escape(report, text));
}

static void owned_cell(struct report *report, char *text)
{
	cell(report, text);
	g_free(text);
}

static void begin_table(struct report *report, const char *corner)
{
	const char *headings[COLUMNS] = {corner,  report->baseline, report->candidate,
					 "ratio", "95% interval",   ""};

	report->cells = g_ptr_array_new_with_free_func(g_free);
	for (int column = 0; column < COLUMNS; column++)
		cell(report, headings[column]);
}

static char *ratio_text(const json_t *comparison, const char *key)
{
	if (json_is_null(json_object_get(comparison, key)))
		return g_strdup("inf");
	return three_digits(metrics_get(comparison, key), "");
}

static char *interval_text(const json_t *comparison)
{
	g_autofree char *low = ratio_text(comparison, "low");
	g_autofree char *high = ratio_text(comparison, "high");

	if (g_str_equal(json_text(comparison, "verdict"), "too few runs"))
		return g_strdup("-");
	return g_strdup_printf("%s to %s", low, high);
}

static const char *metric_property(const struct report *report, const char *name, const char *key)
{
	return json_text(json_object_get(json_object_get(report->results, "metrics"), name), key);
}

static void add_row(struct report *report, const char *label, const char *metric,
		    const json_t *comparison)
{
	const char *unit = metric_property(report, metric, "unit");

	cell(report, label);
	owned_cell(report, report_quantity(metrics_get(comparison, "baseline"), unit));
	owned_cell(report, report_quantity(metrics_get(comparison, "candidate"), unit));
	owned_cell(report, ratio_text(comparison, "ratio"));
	owned_cell(report, interval_text(comparison));
	cell(report, json_text(comparison, "verdict"));
}

static void end_table(struct report *report)
{
	g_autoptr(GPtrArray) cells = g_steal_pointer(&report->cells);
	GString *out = report->out;
	int widths[COLUMNS] = {0};

	for (guint i = 0; i < cells->len; i++)
		widths[i % COLUMNS] = MAX(widths[i % COLUMNS], g_utf8_strlen(cells->pdata[i], -1));
	g_string_append_c(out, '\n');
	for (guint i = 0; i < cells->len; i++) {
		const char *text = cells->pdata[i];
		guint column = i % COLUMNS;
		int padding = widths[column] - (int)g_utf8_strlen(text, -1);

		if (report->markdown)
			g_string_append_printf(out, "| %s %s", text,
					       column == COLUMNS - 1 ? "|\n" : "");
		else if (column == 0)
			g_string_append_printf(out, "%s%*s", text, padding, "");
		else if (column < COLUMNS - 1)
			g_string_append_printf(out, "  %*s%s", padding, "", text);
		else
			g_string_append_printf(out, "%s%s\n", *text ? "  " : "", text);
		if (report->markdown && i == COLUMNS - 1)
			g_string_append(out, "|---|--:|--:|--:|--:|---|\n");
	}
	g_string_append_c(out, '\n');
}

static void render_setup(struct report *report)
{
	const json_t *setup = json_object_get(report->results, "setup");
	const json_t *machine = json_object_get(report->results, "machine");
	const char *cpu = json_text(machine, "cpu");
	json_t *option;
	size_t i;

	line(report, "Command:", "%s", json_text(setup, "command"));
	if (json_text(setup, "load"))
		line(report, "Load:", "%s", json_text(setup, "load"));
	json_array_foreach(json_object_get(setup, "options"), i, option)
		line(report, "Option:", "%s", json_string_value(option));
	line(report, "Machine:", "%.0f x %s, Linux %s, %s", metrics_get(machine, "cpus"),
	     cpu ? cpu : "CPU", json_text(machine, "kernel"), json_text(machine, "libc"));
}

static void render_counters(struct report *report, const json_t *counters)
{
	static const char *const shown[][2] = {
		{"workers", "workers"},
		{"threads_created_total", "threads created"},
		{"threads_pinned", "pinned"},
		{"switches_total", "switches"},
		{"steals_total", "steals"},
		{"handoffs_total", "hand-offs"},
		{"preemptions_total", "preemptions"},
	};
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
		g_autofree char *count =
			report_quantity(round(metrics_get(counters, shown[i][0])), "");

		if (json_object_get(counters, shown[i][0]))
			g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", count,
					       shown[i][1]);
	}
	if (text->len)
		line(report, "Scheduler:", "%s", text->str);
}

static void render_verdict(struct report *report, const json_t *point, const json_t *comparison)
{
	const char *label = metric_property(report, json_text(report->results, "primary"), "label");
	const char *verdict = json_text(point, "verdict");
	size_t runs = json_array_size(json_object_get(point, "runs"));
	g_autofree char *ratio = ratio_text(comparison, "ratio");
	g_autofree char *interval = interval_text(comparison);

	if (g_str_equal(verdict, "too few runs"))
		line(report, "Verdict:", "too few runs; a verdict needs %d of each side",
		     STATISTICS_MIN_RUNS);
	else
		line(report, "Verdict:", "%s: %s is %sx %s (%s, from %zu runs)", verdict, label,
		     ratio, report->baseline, interval, runs);
}

static const json_t *primary_comparison(const struct report *report, const json_t *point)
{
	return json_object_get(json_object_get(point, "comparison"),
			       json_text(report->results, "primary"));
}

static void render_point(struct report *report, const json_t *point, const char *sweep)
{
	g_autofree char *corner =
		sweep ? g_strdup_printf("%s = %s", sweep, json_text(point, "value"))
		      : g_strdup("median");
	const char *name;
	json_t *comparison;

	begin_table(report, corner);
	json_object_foreach(json_object_get(point, "comparison"), name, comparison)
	{
		bool no_errors = g_str_equal(name, "load_errors") &&
				 metrics_get(comparison, "baseline") +
						 metrics_get(comparison, "candidate") ==
					 0;

		if (!no_errors)
			add_row(report, metric_property(report, name, "label"), name, comparison);
	}
	end_table(report);
	render_counters(report, json_object_get(point, "counters"));
	render_verdict(report, point, primary_comparison(report, point));
}

static void render_sweep(struct report *report, const json_t *points, const char *sweep)
{
	const char *primary = json_text(report->results, "primary");
	g_autofree char *corner =
		g_strdup_printf("%s by %s", metric_property(report, primary, "label"), sweep);
	json_t *point;
	size_t i;

	begin_table(report, corner);
	json_array_foreach(points, i, point) if (primary_comparison(report, point)) add_row(
		report, json_text(point, "value"), primary, primary_comparison(report, point));
	end_table(report);
}

char *report_render(json_t *results, enum report_format format)
{
	const json_t *sides = json_object_get(results, "sides");
	const json_t *points = json_object_get(results, "points");
	const char *sweep = json_text(json_object_get(results, "setup"), "sweep");
	struct report report = {
		g_string_new(NULL),	      format == REPORT_MARKDOWN,     results,
		json_text(sides, "baseline"), json_text(sides, "candidate"), NULL};
	size_t i, compared = 0;
	json_t *item;

	render_setup(&report);
	json_array_foreach(points, i, item)
	{
		if (primary_comparison(&report, item)) {
			render_point(&report, item, sweep);
			compared++;
		}
	}
	if (compared > 1)
		render_sweep(&report, points, sweep);
	json_array_foreach(json_object_get(results, "warnings"), i, item)
		line(&report, "Warning:", "%s", json_string_value(item));
	if (!g_str_equal(json_text(results, "status"), "complete"))
		line(&report, "Status:", "%s before all runs were done",
		     json_text(results, "status"));
	return g_string_free(report.out, FALSE);
}
