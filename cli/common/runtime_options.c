/* See runtime_options.h. */
#include "cli/common/runtime_options.h"

#include <err.h>

#define PREFIX "MNTHREAD_"

static struct runtime_option {
	const char *variable;
	const char *values; /* PATH, or alternatives between bars: a word, LEAST-MOST, or N */
	const char *help;
	char *text; /* this and the next are what was typed */
	gboolean flag;
} options[] = {
#define OPTION(field, name, kind, values, fallback, meaning) \
	{PREFIX name, values, meaning, NULL, FALSE},
#include "preload/options.def"
#undef OPTION
};

static const char *short_name(const char *name)
{
	return name + (g_ascii_strncasecmp(name, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0);
}

static const struct runtime_option *find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
		if (g_ascii_strcasecmp(short_name(options[i].variable), short_name(name)) == 0)
			return &options[i];
	return NULL;
}

static const char *long_name(const struct runtime_option *option)
{
	g_autofree char *name = g_ascii_strdown(short_name(option->variable), -1);

	return g_intern_string(g_strdelimit(name, "_", '-'));
}

bool runtime_option_is_tunable(const char *name)
{
	const struct runtime_option *option = find(name);

	return option && option != find("stats") && option != find("disable");
}

void runtime_options_offer(GOptionContext *context, enum runtime_options_choice choice)
{
	for (struct runtime_option *option = options; option < options + G_N_ELEMENTS(options);
	     option++) {
		bool is_flag = g_str_equal(option->values, "0|1");
		const GOptionEntry entries[] = {
			{long_name(option), 0, 0,
			 is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
			 is_flag ? (void *)&option->flag : (void *)&option->text, option->help,
			 is_flag ? NULL : option->values},
			{0}};

		if (choice == RUNTIME_OPTIONS_ALL || runtime_option_is_tunable(option->variable))
			g_option_context_add_main_entries(context, entries, NULL);
	}
}

static bool matches(const char *alternative, const char *word)
{
	char *dash;
	guint64 least = g_ascii_strtoull(alternative, &dash, 10);

	if (g_str_equal(alternative, "N"))
		return g_ascii_string_to_unsigned(word, 10, 0, G_MAXUINT64, NULL, NULL);
	if (dash != alternative && *dash == '-')
		return g_ascii_string_to_unsigned(word, 10, least,
						  g_ascii_strtoull(dash + 1, NULL, 10), NULL, NULL);
	return g_str_equal(alternative, word);
}

static char *checked_value(const struct runtime_option *option, const char *text)
{
	g_auto(GStrv) alternatives = g_strsplit(option->values, "|", -1);
	g_autofree char *word = g_strstrip(g_ascii_strdown(text, -1));
	g_autofree char *here = g_get_current_dir();

	/* Absolute, because children that start in another directory must mean the same place. */
	if (g_str_equal(option->values, "PATH") && *text)
		return g_path_is_absolute(text) ? g_strdup(text)
						: g_build_filename(here, text, NULL);
	for (char **alternative = alternatives; *alternative; alternative++)
		if (matches(*alternative, word))
			return g_steal_pointer(&word);

	g_autofree char *allowed = g_strjoinv(" or ", alternatives);

	errx(EXIT_USAGE, "--%s takes %s, not '%s'", long_name(option),
	     g_str_equal(allowed, "N") ? "a whole number" : allowed, text);
}

char **runtime_option_set(char **environment, const char *name, const char *value)
{
	const struct runtime_option *option = find(name);
	g_autofree char *checked = checked_value(option, value);

	return g_environ_setenv(environment, option->variable, checked, TRUE);
}

char **runtime_options_given(void)
{
	char **given = g_strdupv((char *[]){NULL});

	for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
		if (options[i].text || options[i].flag)
			given = runtime_option_set(given, options[i].variable,
						   options[i].flag ? "1" : options[i].text);
	return given;
}

bool runtime_option_is_on(char **environment, const char *name)
{
	const char *value = g_environ_getenv(environment, find(name)->variable);

	return value && g_str_equal(value, "1");
}

char **runtime_options_apply(char **environment, char *const *given)
{
	for (; *given; given++) {
		g_auto(GStrv) parts = g_strsplit(*given, "=", 2);

		environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
	}
	return environment;
}
