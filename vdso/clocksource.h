/* What the kernel thinks of the machine's counters. Both answers are false without /sys. */
#ifndef MN_VDSO_CLOCKSOURCE_H
#define MN_VDSO_CLOCKSOURCE_H

#include <stdbool.h>

/* The kernel has found the TSC steady, and in step across processors. */
bool clocksource_offers_tsc(void);

/* The counter in use is one that only the kernel can read. */
bool clocksource_needs_syscall(void);

/* Whether a list of words, divided by spaces or newlines, has this one. */
bool clocksource_list_has(const char *list, const char *name);

#endif
