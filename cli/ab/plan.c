/*
 * See plan.h. A comparison takes minutes, so everything that can be refused is refused here, before
 * the first run: even an output file that could not be written at the end.
 */
#include "cli/ab/plan.h"

#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "cli/common/arguments.h"
#include "cli/common/preload.h"
#include "cli/common/runtime_options.h"

enum { DEFAULT_RUNS = 10, MAX_RUNS = 1000, MAX_SWEEP_VALUES = 100, DEFAULT_TIMEOUT = 300 };

static struct plan plan = {.runs = DEFAULT_RUNS, .warmups = 1, .timeout = DEFAULT_TIMEOUT};
static struct {
	char *library, *port, *runs, *warmups, *timeout;
	char **metrics, **sweeps;
} typed;

#define TEXT(name, where, help, value) \
	{ \
		name, 0, 0, G_OPTION_ARG_FILENAME, where, help, value \
	}
#define LIST(name, where, help, value) \
	{ \
		name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, where, help, value \
	}
#define FLAG(name, where, help) \
	{ \
		name, 0, 0, G_OPTION_ARG_NONE, where, help, NULL \
	}

static const GOptionEntry entries[] = {
	TEXT("load", &plan.workload.load, "COMMAND is a server: measure it under this load", "CMD"),
	TEXT("port", &typed.port, "The server is ready once this TCP port is listened on", "PORT"),
	TEXT("ready", &plan.workload.ready, "The server is ready once this succeeds", "CMD"),
	TEXT("prepare", &plan.workload.prepare, "Run this before each run", "CMD"),
	TEXT("cleanup", &plan.workload.cleanup, "Run this after each run, even a failed one",
	     "CMD"),
	TEXT("runs", &typed.runs, "Measured runs of each side (default 10)", "N"),
	TEXT("warmup", &typed.warmups, "Unmeasured runs of each side beforehand (default 1)", "N"),
	TEXT("timeout", &typed.timeout, "A step that takes longer has hung (default 5min)", "TIME"),
	LIST("metric", &typed.metrics, "Read a number from the output; repeatable", "NAME=REGEX"),
	TEXT("primary", &plan.primary, "The metric that the verdict rests on", "NAME"),
	LIST("sweep", &typed.sweeps, "Compare at each value of {NAME}, or of a runtime option",
	     "NAME=A,B,..."),
	FLAG("allow-errors", &plan.allow_errors, "Count the load's errors instead of stopping"),
	FLAG("aa", &plan.both_native, "Run both sides natively, to see this machine's noise"),
	TEXT("json", &plan.json_path, "Write every run and the comparison as JSON", "FILE"),
	TEXT("markdown", &plan.markdown_path, "Write the report as Markdown", "FILE"),
	PRELOAD_LIBRARY_OPTION(&typed.library),
	{0},
};

static void check_mode(void)
{
	const struct workload *workload = &plan.workload;

	if (!workload->command[0])
		errx(EXIT_USAGE,
		     "name the program to compare, as in `mnthread ab -- pigz -c big.file`");
	if (workload->load && !plan.port && !workload->ready)
		errx(EXIT_USAGE, "--load needs --port or --ready, to know when the server is up");
	if (!workload->load && (plan.port || workload->ready))
		errx(EXIT_USAGE, "a server needs --load, the command that puts it to work");
}

static bool is_custom_metric(const char *name)
{
	for (guint i = 0; i < plan.custom_metrics->len; i++)
		if (g_str_equal(g_array_index(plan.custom_metrics, struct custom_metric, i).name,
				name))
			return true;
	return false;
}

static void parse_metrics(void)
{
	g_autoptr(GError) error = NULL;

	plan.custom_metrics = g_array_new(FALSE, FALSE, sizeof(struct custom_metric));
	for (char **definition = typed.metrics; definition && *definition; definition++) {
		struct custom_metric metric;

		if (!custom_metric_parse(&metric, *definition, &error))
			errx(EXIT_USAGE, "--metric '%s': %s", *definition, error->message);
		if (is_custom_metric(metric.name))
			errx(EXIT_USAGE, "--metric %s is given twice", metric.name);
		g_array_append_val(plan.custom_metrics, metric);
	}
	if (!plan.primary || is_custom_metric(g_strstrip(plan.primary)))
		return;

	g_autoptr(GString) names = g_string_new(NULL);

	for (char *letter = plan.primary; *letter; letter++)
		*letter = strchr(" -", *letter) ? '_' : g_ascii_tolower(*letter);
	for (const struct metric *metric = builtin_metrics; metric->name; metric++)
		g_string_append_printf(names, "%s, ", metric->name);
	if (!metrics_find(plan.primary))
		errx(EXIT_USAGE, "--primary takes %sor the name of a --metric, not '%s'",
		     names->str, plan.primary);
}

static char *substitute(const char *text, const char *value)
{
	if (!text || !plan.sweep_name)
		return g_strdup(text);
	g_autofree char *placeholder = g_strdup_printf("{%s}", plan.sweep_name);
	g_auto(GStrv) parts = g_strsplit(text, placeholder, -1);

	return g_strjoinv(value, parts);
}

static bool uses_placeholder(void)
{
	const struct workload *workload = &plan.workload;
	g_autofree char *command = g_strjoinv(" ", workload->command);
	g_autofree char *placeholder = g_strdup_printf("{%s}", plan.sweep_name);
	const char *texts[] = {command, workload->load, workload->ready, workload->prepare,
			       workload->cleanup};

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (texts[i] && strstr(texts[i], placeholder))
			return true;
	return false;
}

static void parse_sweep(void)
{
	static char *one_point[] = {"", NULL};

	plan.sweep_values = one_point;
	if (!typed.sweeps)
		return;
	if (typed.sweeps[1])
		errx(EXIT_USAGE, "only one parameter can be swept at a time");
	char *values = typed.sweeps[0];

	plan.sweep_name = g_strstrip(strsep(&values, "="));
	if (!values || !*values || !*plan.sweep_name)
		errx(EXIT_USAGE, "--sweep takes NAME=A,B,..., such as connections=100,1000");
	plan.sweep_values = g_strsplit(values, ",", -1);
	if (g_strv_length(plan.sweep_values) > MAX_SWEEP_VALUES)
		errx(EXIT_USAGE, "--sweep takes at most %d values", MAX_SWEEP_VALUES);
	if (!uses_placeholder() && !runtime_option_is_tunable(plan.sweep_name))
		errx(EXIT_USAGE, "--sweep %s would change nothing: no command contains {%s}",
		     plan.sweep_name, plan.sweep_name);
	for (char **value = plan.sweep_values; *value; value++) {
		if (!*g_strstrip(*value))
			errx(EXIT_USAGE, "--sweep %s has an empty value", plan.sweep_name);
		/* Building the workload checks a runtime option's value. */
		struct workload workload = plan_workload(&plan, *value);

		workload_clear(&workload);
	}
}

static void check_writable(const char *path)
{
	if (!path)
		return;
	g_autofree char *directory = g_path_get_dirname(path);
	bool exists = access(path, F_OK) == 0;

	if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR))
		errx(EXIT_USAGE, "cannot write '%s': it is not the name of a file", path);
	if (access(exists ? path : directory, W_OK) != 0)
		err(EXIT_USAGE, "cannot write %s", path);
}

const struct plan *plan_parse(char **argv)
{
	GOptionContext *context = g_option_context_new("-- COMMAND [ARGUMENT...]");
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(context,
				     "Compares a program with and without libmnthread. Each CMD "
				     "is run by /bin/sh, without the library.");
	g_option_context_add_main_entries(context, entries, NULL);
	g_option_context_set_strict_posix(context, TRUE);
	runtime_options_offer(context, RUNTIME_OPTIONS_TUNABLE);
	plan.workload.command = arguments_parse(context, argv);
	plan.workload.options = runtime_options_given();
	if (typed.port)
		plan.port = arguments_number("--port", typed.port, 1, G_MAXUINT16);
	if (typed.runs)
		plan.runs = arguments_number("--runs", typed.runs, 1, MAX_RUNS);
	if (typed.warmups)
		plan.warmups = arguments_number("--warmup", typed.warmups, 0, MAX_RUNS);
	if (typed.timeout)
		plan.timeout = arguments_seconds("--timeout", typed.timeout);
	check_mode();
	parse_metrics();
	parse_sweep();
	check_writable(plan.json_path);
	check_writable(plan.markdown_path);
	if (plan.json_path && g_strcmp0(plan.json_path, plan.markdown_path) == 0)
		errx(EXIT_USAGE, "--json and --markdown name the same file");
	if (!plan.both_native && !(plan.library = preload_find_library(typed.library, &error)))
		errx(EXIT_FAILURE, "%s", error->message);
	return &plan;
}

const char *plan_side_label(const struct plan *plan, enum side side)
{
	if (side == SIDE_BASELINE)
		return "native";
	return plan->both_native ? "native again" : "mnthread";
}

/* wrk measures its percentiles in any case, but prints them only if asked. */
static char *with_percentiles(char *load)
{
	if (!load || !g_str_has_prefix(load, "wrk ") || strstr(load, "--latency"))
		return load;
	g_autofree char *typed_load = load;

	return g_strconcat("wrk --latency", typed_load + strlen("wrk"), NULL);
}

struct workload plan_workload(const struct plan *plan, const char *value)
{
	const struct workload *typed_workload = &plan->workload;
	struct workload workload = {
		.command = g_strdupv(typed_workload->command),
		.load = with_percentiles(substitute(typed_workload->load, value)),
		.ready = substitute(typed_workload->ready, value),
		.prepare = substitute(typed_workload->prepare, value),
		.cleanup = substitute(typed_workload->cleanup, value),
		.options = g_strdupv(typed_workload->options),
	};

	for (char **word = workload.command; *word; word++) {
		g_autofree char *typed_word = *word;

		*word = substitute(typed_word, value);
	}
	if (plan->sweep_name && !uses_placeholder())
		workload.options = runtime_option_set(workload.options, plan->sweep_name, value);
	return workload;
}

void workload_clear(struct workload *workload)
{
	g_strfreev(workload->command);
	g_free(workload->load);
	g_free(workload->ready);
	g_free(workload->prepare);
	g_free(workload->cleanup);
	g_strfreev(workload->options);
}
