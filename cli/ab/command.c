/*
 * mnthread ab: runs the two sides in turn and reports.
 *
 * The order is A B, B A, A B, so that a machine that warms up or gets busy weighs on both alike.
 * The first failure ends everything: dropping bad runs would flatter the side that had them.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/ab/job.h"
#include "cli/ab/report.h"
#include "cli/ab/trial.h"
#include "cli/commands.h"

struct comparison_state {
	const struct plan *plan;
	json_t *results;
	double started;
	long done, total; /* runs, warm-ups included */
};

static bool shows_progress(void)
{
	return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void show_progress(const struct comparison_state *state, const char *run_name)
{
	enum { BAR = 20 };
	struct winsize window = {0};
	g_autoptr(GString) text = g_string_new("[");

	if (!shows_progress())
		return;
	for (long i = 0; i < BAR; i++)
		g_string_append_c(text, i < BAR * state->done / state->total ? '#' : '.');
	g_string_append_printf(text, "] %s", run_name);
	if (state->done > 0) {
		long left = (long)((job_clock() - state->started) / (double)state->done *
				   (double)(state->total - state->done));

		g_string_append_printf(text, ", %ld:%02ld left", left / 60, left % 60);
	}
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	/* A line that wraps could not be erased. */
	fprintf(stderr, "\r\033[K%.*s", window.ws_col ? window.ws_col - 1 : 79, text->str);
}

/* Rounds below 0 are warm-ups. */
static char *name_run(const struct plan *plan, size_t point, long round, enum side side)
{
	g_autoptr(GString) name = g_string_new(NULL);

	if (round < 0)
		g_string_append(name, "warm-up");
	else
		g_string_append_printf(name, "run %ld of %ld", round + 1, plan->runs);
	if (plan->sweep_name)
		g_string_append_printf(name, " at %s=%s", plan->sweep_name,
				       plan->sweep_values[point]);
	g_string_append_printf(name, " (%s)", plan_side_label(plan, side));
	return text_printable(name->str);
}

static bool run_once(struct comparison_state *state, const struct workload *workload, size_t point,
		     long round, enum side side, GError **error)
{
	const struct plan *plan = state->plan;
	g_autofree char *name = name_run(plan, point, round, side);

	job_pause(0);
	if (job_interrupt_signal())
		return false;
	show_progress(state, name);
	g_autoptr(json_t) run = trial_run(plan, workload, side, error);

	if (!run || !results_check_primary(state->results, plan, run, error)) {
		g_prefix_error(error, "%s: ", name);
		return false;
	}
	if (round >= 0)
		results_add_run(state->results, plan, point, side, run);
	state->done++;
	return true;
}

static bool run_point(struct comparison_state *state, size_t point, GError **error)
{
	const struct plan *plan = state->plan;
	struct workload workload = plan_workload(plan, plan->sweep_values[point]);
	bool going = true;

	for (long turn = 0; going && turn < SIDES * (plan->warmups + plan->runs); turn++)
		going = run_once(state, &workload, point, turn / SIDES - plan->warmups,
				 (turn + turn / SIDES) % SIDES, error);
	workload_clear(&workload);
	return going;
}

static bool write_in_place(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");
	bool written = file && fputs(text, file) >= 0;

	if (file && fclose(file) != 0)
		written = false;
	if (!written)
		warn("cannot write %s", path);
	return written;
}

/* Replaces a plain file atomically, so that a full disk does not cost the earlier results too. */
static bool save(const char *path, const char *text)
{
	g_autofree char *directory = g_path_get_dirname(path);
	g_autoptr(GError) error = NULL;
	struct stat status;

	if (lstat(path, &status) == 0 && (!S_ISREG(status.st_mode) || access(directory, W_OK) != 0))
		return write_in_place(path, text);
	if (!g_file_set_contents(path, text, -1, &error))
		warnx("%s", error->message);
	return !error;
}

static bool publish(const struct plan *plan, json_t *results)
{
	g_autofree char *text = report_render(results, REPORT_TEXT);
	g_autofree char *markdown = report_render(results, REPORT_MARKDOWN);
	g_autofree char *json = json_dumps(results, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
	g_autofree char *json_file = g_strconcat(json, "\n", NULL);
	bool saved = !plan->json_path || save(plan->json_path, json_file);

	saved &= !plan->markdown_path || save(plan->markdown_path, markdown);
	fputs(text, stdout);
	fflush(stdout);
	return saved;
}

/* A second run often trips over what the first left behind, which is not the library's doing. */
static void hint_at_leftovers(const struct comparison_state *state, const char *message)
{
	if (state->done == 1 && !state->plan->workload.prepare && !state->plan->workload.cleanup &&
	    strstr(message, "the program exited with status"))
		warnx("the first run succeeded; if it left files in the way, remove them with "
		      "--prepare");
}

int command_ab(int argc G_GNUC_UNUSED, char **argv)
{
	const struct plan *plan = plan_parse(argv);
	size_t points = g_strv_length(plan->sweep_values);
	g_autoptr(json_t) results = results_new(plan);
	struct comparison_state state = {plan, results, job_clock(), 0,
					 (long)points * SIDES * (plan->warmups + plan->runs)};
	g_autoptr(GError) error = NULL;
	size_t point = 0;

	job_catch_interrupts();
	while (point < points && run_point(&state, point, &error))
		point++;
	if (shows_progress())
		fputs("\r\033[K", stderr);

	const char *failure = error && !job_interrupt_signal() ? error->message : NULL;
	const char *early_end = failure ? "failed" : "interrupted";

	results_finish(results, point < points ? early_end : "complete", failure);
	/* With nothing measured, the files of an earlier comparison are worth more than ours. */
	bool saved =
		json_array_size(json_object_get(results, "points")) == 0 || publish(plan, results);

	if (failure) {
		warnx("%s", failure);
		hint_at_leftovers(&state, failure);
	}
	job_yield_to_interrupt();
	return failure || !saved ? EXIT_FAILURE : EXIT_SUCCESS;
}
