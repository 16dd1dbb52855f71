/*
 * Reads the file that MNTHREAD_STATS names. The result is a JSON object in the file's order, with
 * integers where the value is one and strings otherwise. Keys are not checked against a list, so
 * counters that a later library adds pass through.
 */
#ifndef MN_CLI_COMMON_STATS_FILE_H
#define MN_CLI_COMMON_STATS_FILE_H

#include "cli/common/problem.h"
#include "cli/common/text.h"

/* NULL, with an error that names the path, if the file is unreadable, damaged or too new. */
json_t *stats_file_read(const char *path, GError **error);

/* The same for text in memory, which need not end in a NUL. */
json_t *stats_file_parse(const char *text, size_t length, GError **error);

/* 0 if the key is missing or its value is text. */
static inline json_int_t stats_number(const json_t *stats, const char *key)
{
	return json_integer_value(json_object_get(stats, key));
}

#endif
