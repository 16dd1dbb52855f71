/* Reading the kernel's small text files under /proc and /sys, any of which may be absent. */
#ifndef MN_CLI_COMMON_PROC_H
#define MN_CLI_COMMON_PROC_H

#include <glib.h>

/* The file's text without the final newline, or NULL. */
G_GNUC_PRINTF(1, 2) char *proc_read(const char *path_format, ...);

/* The value on the line `key: value` of such text, or NULL if there is none or text is NULL. */
char *proc_value(const char *text, const char *key);

/* The number that starts that value, or 0. */
long proc_number(const char *text, const char *key);

#endif
