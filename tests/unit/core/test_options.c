/* Random environments, good and bad, against a parser made of GLib's functions. */
#include "core/scheduler.h"
#include "preload/options.h"
#include "tests/unit/core/units.h"

static int complaints;

static void complain(const char *line)
{
	EXPECT(g_str_has_prefix(line, "ignoring MNTHREAD_") && !strchr(line, '\n'));
	complaints++;
}

static bool is_among(const char *word, const char *words)
{
	g_auto(GStrv) list = g_strsplit(words, ",", 0);

	return g_strv_contains((const char *const *)list, word);
}

static bool choose(bool *field, const char *word, const char *no, const char *yes)
{
	if (*word && !is_among(word, no) && !is_among(word, yes))
		return false;
	*field = is_among(word, yes);
	return true;
}

static bool number(uint64_t *field, const char *word, uint64_t least, uint64_t most)
{
	guint64 value = 0;

	if (*word && !g_ascii_string_to_unsigned(word, 10, least, most, &value, NULL))
		return false;
	*field = value;
	return true;
}

/* Returns whether the setting is accepted. */
static bool model(struct options *expected, const char *name, const char *value)
{
	g_autofree char *word = g_strstrip(g_ascii_strdown(value, -1));

	if (g_str_equal(name, "WORKERS"))
		return number(&expected->workers, g_str_equal(word, "auto") ? "" : word, 1,
			      MAX_PROCESSORS);
	if (g_str_equal(name, "SEED"))
		return number(&expected->seed, word, 0, UINT64_MAX - 1);
	if (g_str_equal(name, "STRICT"))
		return choose(&expected->strict, word, "0,false,no,off", "1,true,yes,on");
	if (g_str_equal(name, "CLOCK"))
		return choose(&expected->coarse_clock, word, "precise", "coarse");
	return g_str_equal(name, "STATS") && strlen(value) < PATH_MAX &&
	       g_stpcpy(expected->stats, value);
}

static char *random_value(void)
{
	static const char *const words[] = {"",
					    "0",
					    "1",
					    "1024",
					    "1025",
					    "-1",
					    "auto",
					    "aut",
					    "true",
					    "no",
					    "off",
					    "on",
					    "precise",
					    "coarse",
					    "o",
					    "1 2",
					    "0|1",
					    "no|yes",
					    "precise|coarse",
					    "18446744073709551614",
					    "18446744073709551616"};
	g_autofree char *before = random_string(" \t\n", 2), *after = random_string(" \t\r", 2);
	g_autofree char *digits = random_string("0123456789", 21);

	if (random_below(50) == 0)
		return g_strnfill(PATH_MAX - 2 + random_below(4), 'x');
	char *value = g_strconcat(before, random_below(4) ? PICK(words) : digits, after, NULL);

	for (char *at = value; *at; at++)
		*at = random_below(3) ? *at : g_ascii_toupper(*at);
	return value;
}

START_TEST(good_settings_apply_and_each_bad_one_is_reported)
{
	static const char *const names[] = {"WORKERS", "SEED",	 "STRICT",   "CLOCK",
					    "STATS",   "WORKER", "WORKERSS", ""};
	static struct options parsed, expected;

	for (int step = 0; step < STEPS; step++) {
		const char *name = PICK(names);
		g_autofree char *value = random_value();
		g_autofree char *setting = g_strdup_printf("MNTHREAD_%s=%s", name, value);

		complaints = 0;
		options_parse(&parsed, (char *[]){"MNTHREADS=1", setting, "WORKERS=3", NULL},
			      complain);
		if (complaints != !model(&expected, name, value))
			ck_abort_msg("%d complaints about '%.80s'", complaints, setting);
		EXPECT(parsed.workers == expected.workers && parsed.seed == expected.seed);
		EXPECT(parsed.strict == expected.strict && !parsed.disable);
		EXPECT(parsed.coarse_clock == expected.coarse_clock);
		EXPECT(g_str_equal(parsed.stats, expected.stats));
	}
}
END_TEST

void add_options_tests(TCase *tests)
{
	tcase_add_test(tests, good_settings_apply_and_each_bad_one_is_reported);
}
