/* See runtime_options.h. */
#include "cli/common/runtime_options.h"

#include <err.h>

#include "cli/common/arguments.h"

#define PREFIX "MNTHREAD_"

enum kind { KIND_FLAG, KIND_NUMBER, KIND_CHOICE, KIND_PATH };

static struct runtime_option {
	const char *variable;
	enum kind kind;
	const char *argument; /* for a choice, its words with | between */
	long least, most;
	const char *help;
	char *text; /* this and the next are what was typed */
	gboolean flag;
} options[] = {
	{.variable = PREFIX "WORKERS", KIND_NUMBER, "N", 1, 1024, "Threads that run at once"},
	{.variable = PREFIX "DISABLE", KIND_FLAG, NULL, 0, 0, "Use native threads"},
	{.variable = PREFIX "STRICT",
	 KIND_FLAG,
	 NULL,
	 0,
	 0,
	 "Exit instead of using native threads"},
	{.variable = PREFIX "STATS", KIND_PATH, "PATH", 0, 0, "Write counters here"},
	{.variable = PREFIX "CLOCK", KIND_CHOICE, "precise|coarse", 0, 0, "The program's clocks"},
	{.variable = PREFIX "TRACE", KIND_PATH, "PATH", 0, 0, "Record scheduler events here"},
	{.variable = PREFIX "CHILDREN",
	 KIND_CHOICE,
	 "mn|native",
	 0,
	 0,
	 "How executed programs run"},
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
		bool is_flag = option->kind == KIND_FLAG;
		const GOptionEntry entries[] = {
			{long_name(option), 0, 0,
			 is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
			 is_flag ? (void *)&option->flag : (void *)&option->text, option->help,
			 option->argument},
			{0}};

		if (choice == RUNTIME_OPTIONS_ALL || runtime_option_is_tunable(option->variable))
			g_option_context_add_main_entries(context, entries, NULL);
	}
}

static char *checked_value(const struct runtime_option *option, const char *text)
{
	g_autofree char *name = g_strconcat("--", long_name(option), NULL);

	if (option->kind == KIND_NUMBER)
		return g_strdup_printf("%ld",
				       arguments_number(name, text, option->least, option->most));
	if (option->kind == KIND_PATH) {
		if (!*text)
			errx(EXIT_USAGE, "%s takes a path", name);
		/* Children that start in another directory must mean the same place. */
		g_autofree char *here = g_get_current_dir();

		return g_path_is_absolute(text) ? g_strdup(text)
						: g_build_filename(here, text, NULL);
	}
	const char *choices = option->kind == KIND_FLAG ? "0|1" : option->argument;
	g_auto(GStrv) words = g_strsplit(choices, "|", -1);
	char *word = g_strstrip(g_ascii_strdown(text, -1));

	if (!g_strv_contains((const char *const *)words, word))
		errx(EXIT_USAGE, "%s takes %s, not '%s'", name, choices, text);
	return word;
}

char **runtime_option_set(char **environment, const char *name, const char *value)
{
	const struct runtime_option *option = find(name);
	g_autofree char *checked = checked_value(option, value);

	return g_environ_setenv(environment, option->variable, checked, TRUE);
}

char **runtime_options_given(void)
{
	char **given = g_new0(char *, 1);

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
