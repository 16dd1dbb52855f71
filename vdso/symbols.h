/* Finding functions in an ELF image by name and version. */
#ifndef MN_VDSO_SYMBOLS_H
#define MN_VDSO_SYMBOLS_H

#include <stddef.h>

/* The size of a whole, trusted image, which ends with its section headers. */
size_t symbols_image_size(const void *image);

/*
 * Sets found[i] to where function names[i] of this version lies in the image, or to NULL. The
 * image may be damaged: nothing outside it is read or returned. It must be 8-byte aligned.
 */
void symbols_find(const void *image, size_t size, const char *version, const char *const names[],
		  size_t count, const void *found[]);

#endif
