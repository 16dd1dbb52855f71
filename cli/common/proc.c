/* See proc.h. Strings returned are the caller's to free. */
#include "cli/common/proc.h"

char *proc_read(const char *path_format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, path_format);
	g_autofree char *path = g_strdup_vprintf(path_format, arguments);

	va_end(arguments);
	return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

char *proc_value(const char *text, const char *key)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (!g_str_has_prefix(line, key))
			continue;
		const char *colon = line + strlen(key) + strspn(line + strlen(key), " \t");

		if (*colon == ':')
			return g_strstrip(g_strndup(colon + 1, strcspn(colon + 1, "\n")));
	}
	return NULL;
}

long proc_number(const char *text, const char *key)
{
	g_autofree char *value = proc_value(text, key);

	return value ? strtol(value, NULL, 10) : 0;
}
