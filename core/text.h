/* Text without libc, whose functions use vector registers, locks and the thread's locale. */
#ifndef MN_CORE_TEXT_H
#define MN_CORE_TEXT_H

#include "core/base.h"

/* Output that does not fit is dropped; the text is always terminated. */
struct text {
	char *start;
	size_t length, capacity;
};

#define TEXT_IN(array) ((struct text){array, 0, sizeof(array)})

void text_add_bytes(struct text *text, const char *bytes, size_t count);
void text_add(struct text *text, const char *string);
void text_add_number(struct text *text, uint64_t number);
/* Sixteen hexadecimal digits. */
void text_add_hex(struct text *text, uint64_t number);

/* What follows `prefix`, or NULL if `string` does not start with it. */
const char *text_after(const char *string, const char *prefix);
/* What follows the first occurrence of `needle`, or NULL. */
const char *text_find(const char *string, const char *needle);
bool text_equals(const char *a, const char *b);
/* Skips blanks, reads a number and advances *string past it. Gives 0 if there is none. */
uint64_t text_number(const char **string, unsigned base);

/* Reads the start of a file as a terminated string. Returns its length, or -errno. */
long text_read_file(const char *path, char *buffer, size_t size);
/* Calls `take` with each line of a file, cut to what a page holds. Returns 0 or -errno. */
long text_read_lines(const char *path, void (*take)(const char *line, void *state), void *state);

#endif
