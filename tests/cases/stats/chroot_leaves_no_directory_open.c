/* After chroot no kernel thread holds a directory, and the path means one inside the new root.
 * @preloaded-only
 */
#include "tests/cases/stats/stats.h"

#include <glob.h>

int main(int argc, char **argv)
{
	char *setting, *inside, *here = get_current_dir_name();
	struct stat status;
	glob_t open_files;
	if (geteuid() != 0)
		SKIP("needs root");
	if (argc > 1) {
		run_threads(1);
		OK(chroot("jail") || chdir("/"));
		run_threads(2);
		AWAIT(threads_created(getenv("MNTHREAD_STATS")) == 3);
		raise(SIGSTOP);
		return 0;
	}
	CHECK(asprintf(&inside, "jail%s/", here) > 0);
	for (char *slash = inside; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		OK(mkdir(inside, 0755));
	}
	CHECK(asprintf(&setting, "MNTHREAD_STATS=%s/stats", here) > 0);
	pid_t child = checked_fork();
	if (child == 0)
		exec_self((char *[]){setting, NULL});
	int stopped;
	CHECK(waitpid(child, &stopped, WUNTRACED) == child && WIFSTOPPED(stopped));
	CHECK(asprintf(&setting, "/proc/%d/task/*/fd/*", child) > 0);
	OK(glob(setting, 0, NULL, &open_files));
	for (size_t i = 0; i < open_files.gl_pathc; i++)
		CHECK(stat(open_files.gl_pathv[i], &status) == 0 && !S_ISDIR(status.st_mode));
	CHECK(kill(child, SIGCONT) == 0 && reap(child) == 0 && threads_created("stats") == 1);
}
