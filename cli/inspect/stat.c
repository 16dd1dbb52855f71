/*
 * mnthread stat: the figures of a live process or a stats file. A process is turned into the text
 * of its stats file first, so both give the same keys by the same route.
 */
#include <err.h>
#include <stdio.h>

#include "cli/common/stats_file.h"
#include "cli/inspect/commands.h"
#include "cli/inspect/prometheus.h"
#include "cli/inspect/target.h"
#include "cli/inspect/words.h"

/* MNTHREAD_STATS=%p makes files whose name is a number. A live process goes first. */
static bool names_a_process(const char *operand)
{
	g_autofree char *trimmed = g_strstrip(g_strdup(operand));
	g_autofree char *folder = g_strconcat("/proc/", trimmed, NULL);

	return *trimmed && !trimmed[strspn(trimmed, G_CSET_DIGITS)] &&
	       (g_file_test(folder, G_FILE_TEST_EXISTS) ||
		!g_file_test(operand, G_FILE_TEST_IS_REGULAR));
}

static json_t *stats_of_process(const char *pid, GError **error)
{
	static char buffer[STATS_TEXT_SIZE];
	struct text text = TEXT_IN(buffer);
	struct target *target = target_open(pid);

	target_take_census(target, true);
	stats_text(&text, &target->census);
	target_close(target);
	return stats_file_parse(buffer, text.length, error);
}

static void print_text(json_t *stats)
{
	const char *key;
	json_t *value;

	json_object_foreach(stats, key, value)
	{
		g_autofree char *shown = json_is_string(value)
						 ? text_printable(json_string_value(value))
						 : json_dumps(value, JSON_ENCODE_ANY);

		printf("%-31s %s\n", key, shown);
	}
}

int command_stat(int argc G_GNUC_UNUSED, char **argv)
{
	gboolean as_json = FALSE, as_prometheus = FALSE;
	const GOptionEntry entries[] = {
		{"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Write one JSON object", NULL},
		{"prometheus", 0, 0, G_OPTION_ARG_NONE, &as_prometheus,
		 "Write Prometheus's text format", NULL},
		{0},
	};
	const char *operand = parse_one_operand(
		argv, "PID|FILE",
		"Shows the scheduler's figures, of a process or from a stats file.", entries);
	g_autoptr(GError) error = NULL;

	if (as_json && as_prometheus)
		errx(EXIT_USAGE, "give --json or --prometheus, not both");
	g_autoptr(json_t) stats = names_a_process(operand) ? stats_of_process(operand, &error)
							   : stats_file_read(operand, &error);

	if (!stats)
		errx(EXIT_FAILURE, "%s", error->message);
	if (as_json) {
		json_dumpf(stats, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
		putchar('\n');
	} else if (as_prometheus) {
		g_autofree char *text = prometheus_text(stats);

		fputs(text, stdout);
	} else {
		print_text(stats);
	}
	return EXIT_SUCCESS;
}
