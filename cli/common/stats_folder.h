/*
 * A temporary folder for the stats files of a program and its children. They are the proof that the
 * library was at work, since a program that fell back to native threads looks like any other.
 */
#ifndef MN_CLI_COMMON_STATS_FOLDER_H
#define MN_CLI_COMMON_STATS_FOLDER_H

#include <time.h>

#include "cli/common/stats_file.h"

/* Returns its path. A server can still write there after it drops root. */
char *stats_folder_new(GError **error);

/* Takes an environment from g_get_environ(), and returns it with MNTHREAD_STATS set. */
char **stats_folder_use(const char *folder, char **environment);

/* Whether any process has written its file since `when`, a time of CLOCK_REALTIME. */
bool stats_folder_written_since(const char *folder, struct timespec when);

/* An array with each process's stats. */
json_t *stats_folder_read(const char *folder, GError **error);

/* Deletes the folder, and frees the path. */
void stats_folder_remove(char *folder);

#endif
