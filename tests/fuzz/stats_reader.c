/*
 * Fuzzes the reader of stats files, and the Prometheus text made from whatever it accepts. Each
 * input is tried as it is, and behind a valid first line.
 *
 * Build: clang -fsanitize=fuzzer,address -D_GNU_SOURCE -I. tests/fuzz/stats_reader.c
 *   cli/common/stats_file.c cli/common/text.c cli/inspect/prometheus.c
 *   $(pkg-config --cflags --libs glib-2.0 jansson)
 */
#include <stdint.h>

#include "cli/common/stats_file.h"
#include "cli/inspect/prometheus.h"

static void parse(const char *text, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) stats = stats_file_parse(text, size, &error);

	g_assert(!stats != !error);
	if (!stats)
		return;
	g_autofree char *metrics = prometheus_text(stats);
	g_auto(GStrv) lines = g_strsplit(metrics, "\n", 0);

	for (char **line = lines; *line && **line; line++)
		g_assert(g_str_has_prefix(*line, "mnthread_") || g_str_has_prefix(*line, "# "));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) text = g_string_new("format_version 1\n");

	parse((const char *)data, size);
	g_string_append_len(text, (const char *)data, (gssize)size);
	parse(text->str, text->len);
	return 0;
}
