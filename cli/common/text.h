/*
 * Text that comes from users and their programs, such as commands and thread names. It may hold
 * any bytes, and must stay text wherever we put it: never an escape sequence, never markup.
 */
#ifndef MN_CLI_COMMON_TEXT_H
#define MN_CLI_COMMON_TEXT_H

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A JSON string, with U+FFFD for bytes that are not UTF-8. JSON's null for NULL. */
json_t *text_to_json(const char *text);

/* A copy that is safe on one line of a terminal: control characters are written as \xNN. */
char *text_printable(const char *text);

/* The words as one would type them to a shell. */
char *text_from_words(char *const *words);

/* The length of a unit of time such as "ms" or "min", in any case. 1 for "", NAN if unknown. */
double text_unit_seconds(const char *unit);

#endif
