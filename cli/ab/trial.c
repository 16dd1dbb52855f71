/*
 * See trial.h. The program under test is the subject. Every other command is a tool, which runs
 * without the library on both sides and whose usage is not counted.
 */
#include "cli/ab/trial.h"

#include <stdio.h>
#include <sys/wait.h>

#include "cli/ab/counters.h"
#include "cli/ab/job.h"
#include "cli/common/preload.h"
#include "cli/common/runtime_options.h"
#include "cli/common/stats_folder.h"

static const double SHORTEST_PAUSE = 0.002, LONGEST_PAUSE = 0.1;
static const double STOP_SECONDS = 30;
/* The library writes its stats once a second, and a server killed by SIGTERM writes none at exit.
 */
static const double STATS_REFRESH_SECONDS = 1.3;

enum { SHOWN_OUTPUT_LINES = 12 };

struct trial {
	const struct plan *plan;
	const struct workload *workload;
	char **tool_environment;
	char *stats_folder;  /* NULL on a native side */
	struct job *subject; /* NULL before it starts */
	json_t *metrics, *counters, *warnings;
	GError **error;
};

/* One step's time limit. Pauses grow, so that short runs are sampled and long ones undisturbed. */
struct step {
	double started;
	int interrupts_before;
};

static struct step step_begin(void)
{
	return (struct step){job_clock(), job_interrupt_count()};
}

/* Fails with the job's last lines of output, which usually name the cause. */
static bool fail(struct trial *trial, const struct job *job, const char *who, const char *what)
{
	g_autofree char *output = g_strchomp(job_output(job));
	g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
	g_autoptr(GString) shown = g_string_new(NULL);
	int count = (int)g_strv_length(lines);

	for (int i = MAX(0, count - SHOWN_OUTPUT_LINES); i < count; i++) {
		g_autofree char *cut = g_strndup(g_strdelimit(lines[i], "\t\r", ' '), 300);
		g_autofree char *line = text_printable(cut);

		g_string_append_printf(shown, "\n  | %s", line);
	}
	return problem(trial->error, "%s %s%s", who, what, shown->str);
}

static bool check_job(struct trial *trial, struct job *job, const char *who)
{
	g_autofree char *failure = job_failure(job);

	return !failure || fail(trial, job, who, failure);
}

/* A server may leave its first process, as daemons do, but something of it must stay. */
static bool check_server(struct trial *trial)
{
	return check_job(trial, trial->subject, "the server") &&
	       (!job_gone(trial->subject) ||
		fail(trial, trial->subject, "the server", "exited before the load had finished"));
}

/* Lets time pass while we wait for `job`. False if the wait must end. */
static bool step_continue(struct trial *trial, struct step step, struct job *job, const char *who,
			  const char *unmet)
{
	double elapsed = job_clock() - step.started;

	if (elapsed > trial->plan->timeout) {
		g_autofree char *what = g_strdup_printf("hung: it %s after %g s (see --timeout)",
							unmet, trial->plan->timeout);

		return fail(trial, job, who, what);
	}
	job_pause(CLAMP(elapsed / 10, SHORTEST_PAUSE, LONGEST_PAUSE));
	if (job_interrupt_count() != step.interrupts_before)
		return problem(trial->error, "interrupted");
	if (!trial->subject)
		return true;
	tree_sample(&trial->subject->tree);
	return !trial->workload->load || check_server(trial);
}

static bool await_end(struct trial *trial, struct step step, struct job *job, const char *who)
{
	while (!job_ended(job))
		if (!step_continue(trial, step, job, who, "was still running"))
			return false;
	return true;
}

static struct job *start_tool(struct trial *trial, char *command)
{
	return job_start((char *[]){"/bin/sh", "-c", command, NULL}, trial->tool_environment, true,
			 trial->error);
}

/* The job is left in *job, with whatever it started in the background still running. */
static bool run_tool(struct trial *trial, char *command, const char *who, struct job **job)
{
	return !command ||
	       ((*job = start_tool(trial, command)) && await_end(trial, step_begin(), *job, who) &&
		check_job(trial, *job, who));
}

/* From the kernel's tables, because a trial connection is a request that the server may mind. */
static bool port_has_listener(long port)
{
	static const char *const tables[] = {"/proc/net/tcp", "/proc/net/tcp6"};
	g_autofree char *suffix = g_strdup_printf(":%04lX", port);
	char line[256], address[64], state[8];
	bool found = false;

	for (size_t i = 0; i < G_N_ELEMENTS(tables) && !found; i++) {
		FILE *table = fopen(tables[i], "re");

		if (!table)
			continue;
		/* A heading, then the listeners, then perhaps very many connections. */
		for (int row = 0; !found && fgets(line, sizeof(line), table); row++) {
			if (row == 0)
				continue;
			if (sscanf(line, "%*s %63s %*s %7s", address, state) != 2 ||
			    !g_str_equal(state, "0A"))
				break;
			found = g_str_has_suffix(address, suffix);
		}
		fclose(table);
	}
	return found;
}

static bool await_ready(struct trial *trial)
{
	struct step step = step_begin();
	long port = trial->plan->port;
	g_autofree char *not_listening = g_strdup_printf("was not listening on port %ld", port);

	while (port && !port_has_listener(port))
		if (!step_continue(trial, step, trial->subject, "the server", not_listening))
			return false;
	while (trial->workload->ready) {
		g_autoptr(job_t) probe = start_tool(trial, trial->workload->ready);

		if (!probe || !await_end(trial, step, probe, "the --ready command"))
			return false;
		if (WIFEXITED(probe->outcome->wait_status) &&
		    WEXITSTATUS(probe->outcome->wait_status) == JOB_EXIT_NOT_FOUND)
			return check_job(trial, probe, "the --ready command");
		if (probe->outcome->wait_status == 0)
			break;
		if (!step_continue(trial, step, probe, "the server",
				   "was failing the --ready command"))
			return false;
	}
	return true;
}

/* Takes the figures of the job that did the work: the load, or a batch program. */
static bool read_output(struct trial *trial, struct job *job, const char *who)
{
	g_autofree char *output = job_output(job);
	const GArray *custom = trial->plan->custom_metrics;
	g_autoptr(GError) error = NULL;

	metrics_set(trial->metrics, "wall_time", job->outcome->seconds);
	metrics_read_tools(trial->metrics, output);
	for (guint i = 0; i < custom->len; i++)
		if (!custom_metric_read(&g_array_index(custom, struct custom_metric, i),
					trial->metrics, output, &error))
			return fail(trial, job, who, error->message);
	if (metrics_get(trial->metrics, "load_errors") > 0 && !trial->plan->allow_errors) {
		g_autofree char *what = g_strdup_printf("had %.0f errors (see --allow-errors)",
							metrics_get(trial->metrics, "load_errors"));

		return fail(trial, job, who, what);
	}
	if (json_object_get(trial->metrics, "requests") &&
	    metrics_get(trial->metrics, "requests") == 0)
		return fail(trial, job, who, "completed no request");
	return true;
}

static bool await_fresh_stats(struct trial *trial)
{
	struct step step = step_begin();
	struct timespec load_ended;

	clock_gettime(CLOCK_REALTIME, &load_ended);
	while (trial->stats_folder &&
	       !stats_folder_written_since(trial->stats_folder, load_ended) &&
	       job_clock() - step.started < MIN(STATS_REFRESH_SECONDS, trial->plan->timeout / 2))
		if (!step_continue(trial, step, trial->subject, "the server",
				   "had written no stats"))
			return false;
	return true;
}

static bool measure_server(struct trial *trial)
{
	struct tree *tree = &trial->subject->tree;
	g_autoptr(job_t) load = NULL;

	if (!await_ready(trial))
		return false;
	double cpu_before = tree_cpu_seconds(tree);
	bool loaded = run_tool(trial, trial->workload->load, "the load", &load);

	metrics_set(trial->metrics, "cpu_time", MAX(0, tree_cpu_seconds(tree) - cpu_before));
	tree_sample(tree);
	return loaded && read_output(trial, load, "the load") && await_fresh_stats(trial) &&
	       check_server(trial);
}

static bool measure_batch(struct trial *trial)
{
	return await_end(trial, step_begin(), trial->subject, "the program") &&
	       check_job(trial, trial->subject, "the program") &&
	       read_output(trial, trial->subject, "the program");
}

static void record_usage(struct trial *trial)
{
	const struct rusage *usage = &trial->subject->outcome->usage;
	const struct tree *tree = &trial->subject->tree;
	double switches = (double)(usage->ru_nvcsw + usage->ru_nivcsw);
	double requests = metrics_get(trial->metrics, "requests");

	if (!trial->workload->load)
		metrics_set(trial->metrics, "cpu_time",
			    (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
				    (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) /
					    1e6);
	/* The kernel's own high-water mark covers a peak that fell between two samples. */
	metrics_set(trial->metrics, "peak_memory",
		    MAX(tree->user_bytes, (double)usage->ru_maxrss * 1024) + tree->kernel_bytes);
	metrics_set(trial->metrics, "kernel_threads", MAX(1, tree->kernel_threads));
	metrics_set(trial->metrics, "context_switches", switches);
	if (requests > 0) {
		metrics_set(trial->metrics, "cpu_per_request",
			    metrics_get(trial->metrics, "cpu_time") / requests);
		metrics_set(trial->metrics, "switches_per_request", switches / requests);
	}
}

/* The library's complaints, such as about a bad option, would be lost with the program's output. */
static void pass_on_library_messages(struct trial *trial)
{
	enum { MOST_WARNINGS = 5 };
	static const char prefix[] = "mnthread: ";
	g_autofree char *output = job_output(trial->subject);
	g_auto(GStrv) lines = g_strsplit(output, "\n", -1);

	for (char **line = lines; *line && json_array_size(trial->warnings) < MOST_WARNINGS; line++)
		if (g_str_has_prefix(*line, prefix))
			json_array_append_new(trial->warnings, json_string(*line + strlen(prefix)));
}

static bool start_subject(struct trial *trial)
{
	const struct workload *workload = trial->workload;
	g_auto(GStrv) environment = g_strdupv(trial->tool_environment);
	/* A batch program's output may be gigabytes, and storing it would be part of its time. */
	bool keep_stdout = workload->load || trial->plan->custom_metrics->len > 0 ||
			   metrics_knows_tool(workload->command[0]);

	if (trial->plan->port && port_has_listener(trial->plan->port))
		return problem(trial->error,
			       "port %ld is already in use, so the load would reach "
			       "some other server",
			       trial->plan->port);
	if (trial->stats_folder) {
		environment = preload_set(environment, trial->plan->library);
		environment = g_environ_unsetenv(environment, "MNTHREAD_DISABLE");
		environment = runtime_options_apply(environment, workload->options);
		environment = stats_folder_use(trial->stats_folder, environment);
	}
	trial->subject = job_start(workload->command, environment, keep_stdout, trial->error);
	return trial->subject;
}

static bool run_subject(struct trial *trial)
{
	if (!start_subject(trial))
		return false;
	bool measured = trial->workload->load ? measure_server(trial) : measure_batch(trial);
	/* After a failure nothing is worth a long wait. */
	bool obeyed =
		job_stop(trial->subject, measured ? MIN(STOP_SECONDS, trial->plan->timeout) : 2);

	if (!measured)
		return false;
	if (trial->subject->outcome->crash_signal)
		return check_job(trial, trial->subject, "while being stopped, the program");
	if (!obeyed && !job_interrupt_signal())
		json_array_append_new(trial->warnings,
				      json_string("the program ignored SIGTERM, and was killed"));
	record_usage(trial);
	pass_on_library_messages(trial);
	return !trial->stats_folder ||
	       counters_collect(trial->stats_folder, trial->workload->command[0], trial->counters,
				trial->warnings, trial->error);
}

static bool run_steps(struct trial *trial)
{
	g_autoptr(job_t) prepare = NULL;
	g_autoptr(job_t) cleanup = NULL;
	g_autoptr(GError) later_error = NULL;
	bool succeeded =
		run_tool(trial, trial->workload->prepare, "the --prepare command", &prepare) &&
		!job_interrupt_signal() && run_subject(trial);

	if (trial->subject)
		job_free(g_steal_pointer(&trial->subject));
	/* The first failure is the one to report. */
	if (!succeeded)
		trial->error = &later_error;
	succeeded &= run_tool(trial, trial->workload->cleanup, "the --cleanup command", &cleanup);
	trial->error = NULL;
	if (prepare)
		job_stop(prepare, MIN(STOP_SECONDS, trial->plan->timeout));
	return succeeded;
}

json_t *trial_run(const struct plan *plan, const struct workload *workload, enum side side,
		  GError **error)
{
	/* MNTHREAD_DISABLE keeps even a program that is linked with the library native. */
	g_auto(GStrv) environment =
		g_environ_setenv(preload_set(g_get_environ(), NULL), "MNTHREAD_DISABLE", "1", TRUE);
	g_autoptr(json_t) run = json_pack("{s{}s{}s[]}", "metrics", "counters", "warnings");
	struct trial trial = {
		.plan = plan,
		.workload = workload,
		.tool_environment = environment,
		.metrics = json_object_get(run, "metrics"),
		.counters = json_object_get(run, "counters"),
		.warnings = json_object_get(run, "warnings"),
		.error = error,
	};

	if (side == SIDE_CANDIDATE && !plan->both_native &&
	    !(trial.stats_folder = stats_folder_new(error)))
		return NULL;
	bool succeeded = run_steps(&trial);

	stats_folder_remove(trial.stats_folder);
	return succeeded ? json_incref(run) : NULL;
}
