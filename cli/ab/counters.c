/*
 * See counters.h. A helper process that runs natively does not spoil a comparison, so it earns
 * only a warning as long as another process ran M:N.
 */
#include "cli/ab/counters.h"

#include "cli/ab/metrics.h"
#include "cli/common/preload.h"
#include "cli/common/stats_folder.h"

static void add_process(json_t *counters, json_t *stats)
{
	const char *key;
	json_t *value;

	json_object_foreach(stats, key, value)
	{
		bool wanted = g_str_has_suffix(key, "_total") || g_str_equal(key, "workers") ||
			      g_str_equal(key, "threads_pinned");

		if (wanted && !g_str_has_prefix(key, "worker_") && json_is_integer(value))
			metrics_add(counters, key, (double)json_integer_value(value));
	}
}

static bool fail_inactive(const char *program, const char *reason, GError **error)
{
	g_autofree char *obstacle = preload_obstacle(program);

	if (reason)
		return problem(error, "the library fell back to native threads: %s", reason);
	if (obstacle)
		return problem(error, "the library was not active: %s", obstacle);
	return problem(error,
		       "the library was not active: the program started no thread, or the "
		       "process that did lost LD_PRELOAD or cannot write to %s",
		       g_get_tmp_dir());
}

bool counters_collect(const char *stats_folder, const char *program, json_t *counters,
		      json_t *warnings, GError **error)
{
	g_autoptr(json_t) processes = stats_folder_read(stats_folder, error);
	g_autofree char *reason = NULL;
	bool active = false;
	json_t *stats;
	size_t i;

	if (!processes)
		return false;
	json_array_foreach(processes, i, stats)
	{
		const char *why_not = json_string_value(json_object_get(stats, "inactive_reason"));

		if (stats_number(stats, "active")) {
			active |= stats_number(stats, "threads_created_total") > 0;
			add_process(counters, stats);
		} else if (why_not && !reason) {
			reason = text_printable(why_not);
		}
		if (stats_number(stats, "threads_pinned") >
		    MAX(1, stats_number(stats, "threads_live") / 2))
			json_array_append_new(
				warnings,
				json_string("most threads of a process were pinned "
					    "to kernel threads; `mnthread stat` says why"));
	}
	if (!active)
		return fail_inactive(program, reason, error);
	if (reason)
		json_array_append_new(warnings, json_sprintf("a process ran natively: %s", reason));
	return true;
}
