#include "core/text.h"

#include <fcntl.h>

void text_add_bytes(struct text *text, const char *bytes, size_t count)
{
	for (size_t i = 0; i < count && text->length + 1 < text->capacity; i++)
		text->start[text->length++] = bytes[i];
	text->start[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

void text_add_number(struct text *text, uint64_t number)
{
	char digits[20];
	size_t first = sizeof digits;

	do
		digits[--first] = (char)('0' + number % 10);
	while (number /= 10);
	text_add_bytes(text, digits + first, sizeof digits - first);
}

void text_add_hex(struct text *text, uint64_t number)
{
	for (int shift = 60; shift >= 0; shift -= 4)
		text_add_bytes(text, &"0123456789abcdef"[number >> shift & 15], 1);
}

const char *text_after(const char *string, const char *prefix)
{
	while (*prefix)
		if (*string++ != *prefix++)
			return NULL;
	return string;
}

const char *text_find(const char *string, const char *needle)
{
	for (; *string; string++) {
		const char *rest = text_after(string, needle);

		if (rest)
			return rest;
	}
	return NULL;
}

bool text_equals(const char *a, const char *b)
{
	const char *rest = text_after(a, b);

	return rest && !*rest;
}

static unsigned digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10U : UINT8_MAX;
}

uint64_t text_number(const char **string, unsigned base)
{
	uint64_t number = 0;

	while (**string == ' ' || **string == '\t')
		++*string;
	for (unsigned digit; (digit = digit_value(**string)) < base; ++*string)
		if (__builtin_mul_overflow(number, base, &number) ||
		    __builtin_add_overflow(number, digit, &number))
			number = UINT64_MAX;
	return number;
}

long text_read_file(const char *path, char *buffer, size_t size)
{
	long fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	long length = 0, got = 0;

	buffer[0] = '\0';
	if (fd < 0)
		return fd;
	while (size - 1 - length &&
	       (got = sys(SYS_read, fd, buffer + length, size - 1 - length)) > 0)
		length += got;
	sys(SYS_close, fd);
	buffer[length] = '\0';
	return got < 0 ? got : length;
}

long text_read_lines(const char *path, void (*take)(const char *line, void *state), void *state)
{
	char chunk[PAGE] = "", line[PAGE];
	struct text text = TEXT_IN(line);
	long fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	long got;

	if (fd < 0)
		return fd;
	while ((got = sys(SYS_read, fd, chunk, sizeof chunk)) > 0) {
		for (long start = 0, end = 0; start < got; start = ++end) {
			while (end < got && chunk[end] != '\n')
				end++;
			text_add_bytes(&text, chunk + start, end - start);
			if (end < got) {
				take(line, state);
				text.length = 0;
			}
		}
	}
	sys(SYS_close, fd);
	return got;
}
