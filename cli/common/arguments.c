/* See arguments.h. GLib does the parsing and writes the help. */
#include "cli/common/arguments.h"

#include <err.h>

#include "cli/common/text.h"

enum { MAX_SECONDS = 7 * 24 * 3600 };

char **arguments_parse(GOptionContext *context, char **argv)
{
	g_autoptr(GError) error = NULL;
	int count = (int)g_strv_length(argv);

	if (!g_option_context_parse(context, &count, &argv, &error))
		errx(EXIT_USAGE, "%s; see `%s --help`", error->message, g_get_prgname());
	g_option_context_free(context);
	argv[count] = NULL;
	/* GLib leaves the separator in when an operand starts with a dash. */
	return argv + (g_strcmp0(argv[1], "--") == 0 ? 2 : 1);
}

long arguments_number(const char *option, const char *text, long least, long most)
{
	g_autofree char *trimmed = g_strstrip(g_strdup(text));
	gint64 number;

	if (!g_ascii_string_to_signed(trimmed, 10, least, most, &number, NULL))
		errx(EXIT_USAGE, "%s takes a whole number from %ld to %ld, not '%s'", option, least,
		     most, text);
	return number;
}

double arguments_seconds(const char *option, const char *text)
{
	char *rest;
	double number = g_ascii_strtod(text, &rest);
	g_autofree char *unit = g_strstrip(g_strdup(rest));
	double seconds = number * text_unit_seconds(unit);

	if (seconds > 0 && seconds <= MAX_SECONDS)
		return seconds;
	errx(EXIT_USAGE,
	     "%s takes a duration of up to a week, such as 500ms, 30s or 5min, not '%s'", option,
	     text);
}
