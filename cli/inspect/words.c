/* See words.h. */
#include "cli/inspect/words.h"

#include <err.h>

#include "cli/common/arguments.h"
#include "cli/inspect/syscall_names.h"
#include "preload/report/layout.h"

const char *parse_one_operand(char **argv, const char *operand, const char *summary,
			      const GOptionEntry *entries)
{
	GOptionContext *context = g_option_context_new(operand);

	g_option_context_set_summary(context, summary);
	g_option_context_add_main_entries(context, entries, NULL);
	char **operands = arguments_parse(context, argv);

	if (!operands[0] || operands[1])
		errx(EXIT_USAGE, "give one %s; see `%s --help`", operand, g_get_prgname());
	return operands[0];
}

struct word duration(int64_t ns)
{
	static const char *const units[] = {"us", "ms", "s"};
	struct word word;
	long seconds = ns / SECOND;
	double value = (double)ns / MICROSECOND;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
		value /= 1000;
	if (ns < MICROSECOND)
		g_snprintf(word.text, sizeof(word), "%ldns", (long)MAX(ns, 0));
	else if (seconds < 60)
		g_snprintf(word.text, sizeof(word), "%.*f%s", (value < 99.95) + (value < 9.995),
			   value, units[unit]);
	else if (seconds < 3600)
		g_snprintf(word.text, sizeof(word), "%ldm%02lds", seconds / 60, seconds % 60);
	else
		g_snprintf(word.text, sizeof(word), "%ldh%02ldm", seconds / 3600,
			   seconds / 60 % 60);
	return word;
}

struct word syscall_name(long number)
{
	static const char *const names[] = {SYSCALL_NAMES};
	struct word word;

	if ((size_t)number < G_N_ELEMENTS(names) && names[number])
		g_strlcpy(word.text, names[number], sizeof(word));
	else
		g_snprintf(word.text, sizeof(word), "syscall %ld", number);
	return word;
}

char *name_from_field(const char *field)
{
	return g_strndup(field, THREAD_NAME_SIZE);
}

void append_padded(GString *line, const char *text, int columns)
{
	for (const char *at = text; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		columns -= g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
	}
	g_string_append_printf(line, "%s%*s", text, MAX(columns, 0), "");
}
