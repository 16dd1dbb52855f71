/*
 * See stats_folder.h. Anyone may write in the folder, but only its users can find it: its name is
 * random, and its parent cannot be listed.
 */
#include "cli/common/stats_folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

char *stats_folder_new(GError **error)
{
	g_autofree char *parent = g_dir_make_tmp("mnthread-XXXXXX", error);

	if (!parent)
		return NULL;
	g_autofree char *absolute = g_canonicalize_filename(parent, NULL);
	g_autofree char *name = g_uuid_string_random();
	char *folder = g_build_filename(absolute, name, NULL);

	if (mkdir(folder, 0700) == 0 && chmod(folder, 01777) == 0 && chmod(parent, 0711) == 0)
		return folder;
	(void)problem(error, "cannot create %s: %s", folder, g_strerror(errno));
	stats_folder_remove(folder);
	return NULL;
}

char **stats_folder_use(const char *folder, char **environment)
{
	g_autofree char *pattern = g_build_filename(folder, "%p", NULL);

	return g_environ_setenv(environment, "MNTHREAD_STATS", pattern, TRUE);
}

/* Names that are not a pid are files that the library had not finished writing. */
static GPtrArray *list_files(const char *folder)
{
	g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	const char *name;

	while (directory && (name = g_dir_read_name(directory)))
		if (!name[strspn(name, G_CSET_DIGITS)])
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	return paths;
}

bool stats_folder_written_since(const char *folder, struct timespec when)
{
	g_autoptr(GPtrArray) paths = list_files(folder);
	struct stat status;

	for (guint i = 0; i < paths->len; i++)
		if (stat(paths->pdata[i], &status) == 0 &&
		    (status.st_mtim.tv_sec == when.tv_sec ? status.st_mtim.tv_nsec > when.tv_nsec
							  : status.st_mtim.tv_sec > when.tv_sec))
			return true;
	return false;
}

json_t *stats_folder_read(const char *folder, GError **error)
{
	g_autoptr(GPtrArray) paths = list_files(folder);
	g_autoptr(json_t) processes = json_array();

	for (guint i = 0; i < paths->len; i++)
		if (json_array_append_new(processes, stats_file_read(paths->pdata[i], error)) != 0)
			return NULL;
	return json_incref(processes);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
			int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
	remove(path);
	return 0;
}

void stats_folder_remove(char *folder)
{
	if (!folder)
		return;
	g_autofree char *parent = g_path_get_dirname(folder);

	nftw(parent, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	g_free(folder);
}
