/*
 * Fuzzes the parser of MNTHREAD_* settings. Each input is tried as an environment, with a zero byte
 * between settings, and as the value of every option.
 *
 * Build: clang -fsanitize=fuzzer,address -D_GNU_SOURCE -I. tests/fuzz/options.c preload/options.c
 *   core/text.c $(pkg-config --cflags --libs glib-2.0)
 */
#include <glib.h>

#include "core/scheduler.h"
#include "preload/options.h"

static int complaints;

static void complain(const char *line)
{
	g_assert(g_str_has_prefix(line, "ignoring MNTHREAD_"));
	for (; *line; line++)
		g_assert(!g_ascii_iscntrl(*line));
	complaints++;
}

static void parse(char *setting)
{
	static const struct options defaults;
	static struct options parsed;

	memset(&parsed, 0, sizeof parsed);
	complaints = 0;
	options_parse(&parsed, (char *[]){setting, NULL}, complain);
	g_assert(complaints <= 1 && parsed.workers <= MAX_PROCESSORS);
	g_assert(strlen(parsed.stats) < PATH_MAX && strlen(parsed.trace) < PATH_MAX);
	g_assert(!complaints || !memcmp((char *)&parsed, (const char *)&defaults, sizeof parsed));
	g_free(setting);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);

	for (const char *at = text->str; at < text->str + size; at += strlen(at) + 1)
		parse(g_strdup(at));
#define OPTION(field, name, kind, values, fallback, meaning) \
	parse(g_strconcat("MNTHREAD_" name "=", text->str, NULL));
#include "preload/options.def"
	return 0;
}
