/* Threads are found in /proc from an open directory and from the current one. */
#include "tests/cases/case.h"
#include "tests/cases/proc.h"
#include <dirent.h>

static int process_directory;

static int lists(DIR *directory, const char *name)
{
	int found = 0;
	for (struct dirent *entry; (entry = readdir(directory));)
		found += strcmp(entry->d_name, name) == 0;
	OK(closedir(directory));
	return found == 1;
}

static void *body(void *arg)
{
	char id[16], path[64];
	snprintf(id, sizeof id, "%d", gettid());
	CHECK(lists(fdopendir(openat(process_directory, "task", O_RDONLY)), id));
	snprintf(path, sizeof path, "task/%s/stat", id);
	OK(faccessat(process_directory, path, R_OK, 0));
	OK(chdir("/proc/self/task"));
	CHECK(lists(opendir("."), id));
	snprintf(path, sizeof path, "%s/status", id);
	CHECK(number_in(path, "\nPid:") == gettid());
	OK(chdir(id));
	return NULL;
}

int main(void)
{
	process_directory = open("/proc/self", O_RDONLY);
	join(spawn(body, 0));
}
