/* See text.h. Results are the caller's to free. */
#include "cli/common/text.h"

#include <math.h>

json_t *text_to_json(const char *text)
{
	if (!text)
		return json_null();
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return json_string(valid);
}

char *text_printable(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *printable = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (g_unichar_iscntrl(character))
			g_string_append_printf(printable, "\\x%02x", character);
		else
			g_string_append_unichar(printable, character);
	}
	return g_string_free(printable, FALSE);
}

char *text_from_words(char *const *words)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_{}";
	GString *line = g_string_new(NULL);

	for (char *const *word = words; *word; word++) {
		g_autofree char *quoted = g_shell_quote(*word);
		gboolean needs_quotes = !**word || (*word)[strspn(*word, plain)];

		g_string_append_printf(line, "%s%s", word == words ? "" : " ",
				       needs_quotes ? quoted : *word);
	}
	return g_string_free(line, FALSE);
}

double text_unit_seconds(const char *unit)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = {{"", 1},	 {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
		     {"sec", 1}, {"m", 60},    {"min", 60},  {"h", 3600}};

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (g_ascii_strcasecmp(unit, units[i].name) == 0)
			return units[i].seconds;
	return NAN;
}
