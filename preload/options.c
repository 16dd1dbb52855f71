#include "preload/options.h"

#include "core/scheduler.h"
#include "core/text.h"

#define PREFIX "MNTHREAD_"

enum { WORD_SIZE = 24, SHOWN_LENGTH = 60 };

struct options options;

static bool is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The value without blanks around it and in lower case. Returns false if it is too long. */
static bool normalise(const char *value, char word[WORD_SIZE])
{
	while (is_blank(*value))
		value++;
	size_t length = strlen(value);

	while (length && is_blank(value[length - 1]))
		length--;
	if (length >= WORD_SIZE)
		return false;
	for (size_t i = 0; i < length; i++)
		word[i] = (char)(value[i] >= 'A' && value[i] <= 'Z' ? value[i] - 'A' + 'a'
								    : value[i]);
	word[length] = '\0';
	return true;
}

/* The position of `word` among choices such as "a|b", or -1. */
static int position_in(const char *choices, const char *word)
{
	for (int position = 0; choices; choices = text_find(choices, "|"), position++) {
		const char *rest = text_after(choices, word);

		if (rest && (!*rest || *rest == '|') && !text_find(word, "|"))
			return position;
	}
	return -1;
}

/* Each parser leaves the field alone when it refuses a value. An empty value means the default. */
static bool parse_CHOICE(option_CHOICE *field, const char *value, const char *choices)
{
	char word[WORD_SIZE];
	int position = !normalise(value, word) ? -1 : *word ? position_in(choices, word) : 0;

	if (position >= 0)
		*field = position % 2;
	return position >= 0;
}

static bool parse_FLAG(option_FLAG *field, const char *value, const char *choices)
{
	(void)choices;
	return parse_CHOICE(field, value, "0|1|false|true|no|yes|off|on");
}

static bool parse_NUMBER(option_NUMBER *field, const char *value, const char *choices)
{
	char word[WORD_SIZE];
	const char *end = word;

	(void)choices;
	if (!normalise(value, word))
		return false;
	uint64_t number = text_number(&end, 10);

	if (*end || number == UINT64_MAX)
		return false;
	*field = number;
	return true;
}

static bool parse_COUNT(option_COUNT *field, const char *value, const char *choices)
{
	option_CHOICE automatic;
	option_NUMBER number = 0;

	if (!parse_CHOICE(&automatic, value, "auto") &&
	    (!parse_NUMBER(&number, value, choices) || number < 1 || number > MAX_PROCESSORS))
		return false;
	*field = number;
	return true;
}

static bool parse_PATH(option_PATH *field, const char *value, const char *choices)
{
	size_t length = strlen(value);

	(void)choices;
	if (length < sizeof *field)
		memcpy(*field, value, length + 1);
	return length < sizeof *field;
}

static void add_printable(struct text *text, const char *setting)
{
	size_t length = strlen(setting);

	for (size_t i = 0; i < length && i < SHOWN_LENGTH; i++)
		text_add_bytes(text, setting[i] >= ' ' && setting[i] != 0x7f ? &setting[i] : "?",
			       1);
	text_add(text, length > SHOWN_LENGTH ? "..." : "");
}

/* Returns NULL, or what the setting should have been. */
static const char *apply(struct options *parsed, const char *setting)
{
	const char *value;

#define EXPECTED_COUNT(values) "expected " values
#define EXPECTED_FLAG(values) "expected " values
#define EXPECTED_CHOICE(values) "expected " values
#define EXPECTED_NUMBER(values) "expected a whole number"
#define EXPECTED_PATH(values) "the path is too long"
#define OPTION(field, name, kind, values, fallback, meaning) \
	if ((value = text_after(setting, PREFIX name "="))) \
		return parse_##kind(&parsed->field, value, values) ? NULL : EXPECTED_##kind(values);
#include "preload/options.def"
#undef OPTION
	return "no such option; there are"
#define OPTION(field, name, kind, values, fallback, meaning) " " name
#include "preload/options.def"
#undef OPTION
		;
}

void options_parse(struct options *parsed, char *const *environment,
		   void (*complain)(const char *line))
{
	for (; *environment; environment++) {
		const char *problem =
			text_after(*environment, PREFIX) ? apply(parsed, *environment) : NULL;
		char line[256];
		struct text text = TEXT_IN(line);

		if (!problem)
			continue;
		text_add(&text, "ignoring ");
		add_printable(&text, *environment);
		text_add(&text, ": ");
		text_add(&text, problem);
		complain(line);
	}
}
