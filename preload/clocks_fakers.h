/* Other libraries that replace the time functions, as libfaketime does. */
#ifndef MN_PRELOAD_CLOCKS_FAKERS_H
#define MN_PRELOAD_CLOCKS_FAKERS_H

#include <stdbool.h>

/* Some replacement has been seen, before us or after. Written by faker_or(). */
extern bool fakers_present __attribute__((visibility("hidden")));

/* The definition of this function that ours hides, or `own` if that is just libc's. */
void *faker_or(const char *name, void *own);

#endif
