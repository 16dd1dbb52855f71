/* The runtime's text functions against libc's. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/text.h"
#include "tests/unit/core/units.h"

START_TEST(output_is_cut_to_fit)
{
	for (int step = 0; step < STEPS; step++) {
		size_t capacity = 1 + random_below(60);
		uint64_t number =
			((uint64_t)g_random_int() << 32 | g_random_int()) >> random_below(64);
		g_autofree char *word = random_string("ab%\n", 20), *buffer = g_malloc(capacity);
		g_autofree char *whole = g_strdup_printf("%s%lu%016lx", word, number, number);
		struct text text = {buffer, 0, capacity};

		text_add(&text, word);
		text_add_number(&text, number);
		text_add_hex(&text, number);
		EXPECT(text.length == MIN(strlen(whole), capacity - 1));
		EXPECT(strlen(buffer) == text.length && g_str_has_prefix(whole, buffer));
	}
}
END_TEST

START_TEST(searches_agree_with_libc)
{
	for (int step = 0; step < STEPS; step++) {
		g_autofree char *string = random_string("ab", 8), *needle = random_string("ab", 4);
		const char *found = strstr(string, needle);
		const char *rest = found ? found + strlen(needle) : NULL;

		EXPECT(text_after(string, needle) == (found == string ? rest : NULL));
		EXPECT(!*needle || text_find(string, needle) == rest);
		EXPECT(text_equals(string, needle) == (strcmp(string, needle) == 0));
	}
}
END_TEST

START_TEST(numbers_agree_with_libc_and_saturate)
{
	for (int step = 0; step < STEPS; step++) {
		g_autofree char *string = random_string("0011223344556677889999af \tg", 28);
		int base = random_below(2) ? 10 : 16;
		const char *at = string;
		char *end;

		EXPECT(text_number(&at, base) == strtoull(string, &end, base));
		EXPECT(at == (end == string ? string + strspn(string, " \t") : end));
	}
}
END_TEST

static void add_line(const char *line, void *lines)
{
	g_string_append_printf(lines, "%s\n", line);
}

START_TEST(files_are_read_whole_or_by_lines)
{
	for (int step = 0; step < STEPS / 200; step++) {
		g_autoptr(GString) whole = g_string_new(""), cut = g_string_new("");
		g_autoptr(GString) got = g_string_new("");
		int fd = memfd_create("lines", 0);
		size_t size = 1 + random_below(3 * PAGE);
		g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
		g_autofree char *buffer = g_malloc(size);

		for (int lines = random_below(8); lines; lines--) {
			g_autofree char *line =
				random_string("ab ", random_below(2) ? 3 : 2 * PAGE);

			add_line(line, whole);
			g_string_append_printf(cut, "%.*s\n", PAGE - 1, line);
		}
		EXPECT(write(fd, whole->str, whole->len) == (ssize_t)whole->len);
		EXPECT(text_read_lines(path, add_line, got) == 0 && g_string_equal(got, cut));
		g_string_truncate(whole, size - 1);
		EXPECT(text_read_file(path, buffer, size) == (long)whole->len);
		EXPECT(strcmp(buffer, whole->str) == 0);
		close(fd);
		EXPECT(text_read_file(path, buffer, size) == -ENOENT && !*buffer);
		EXPECT(text_read_lines(path, add_line, got) == -ENOENT);
	}
}
END_TEST

void add_text_tests(TCase *tests)
{
	tcase_add_test(tests, output_is_cut_to_fit);
	tcase_add_test(tests, searches_agree_with_libc);
	tcase_add_test(tests, numbers_agree_with_libc_and_saturate);
	tcase_add_test(tests, files_are_read_whole_or_by_lines);
}
