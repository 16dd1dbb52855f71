/*
 * Fuzzes the vDSO symbol parser. Each input is tried as a whole image, and as a list of changes
 * to the live one, so that no corpus is needed to get past the ELF header.
 *
 * Build: clang -fsanitize=fuzzer,address -I. tests/fuzz/vdso_symbols.c vdso/symbols.c -lelf
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "vdso/symbols.h"

#define CHANGE_SIZE 3 /* a 16-bit offset and the new byte */

static void parse(const uint8_t *original, size_t size, const uint8_t *changes, size_t count)
{
	static const char *const names[] = {"__vdso_clock_gettime", "__vdso_time"};
	const void *found[2];
	uint8_t *image = memcpy(malloc(size), original, size);

	for (; count > 0; count--, changes += CHANGE_SIZE)
		image[(changes[0] | changes[1] << 8) % size] = changes[2];
	symbols_find(image, size, "LINUX_2.6", names, 2, found);
	for (int i = 0; i < 2; i++)
		if (found[i] && (uintptr_t)found[i] - (uintptr_t)image >= size)
			abort();
	free(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *live = (const uint8_t *)getauxval(AT_SYSINFO_EHDR);

	if (size > 0)
		parse(data, size, NULL, 0);
	if (live)
		parse(live, symbols_image_size(live), data, size / CHANGE_SIZE);
	return 0;
}
