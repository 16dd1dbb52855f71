/* A path that cannot be written gets one line with the cause, and the program runs on.
 * @preloaded-only
 */
#include "tests/cases/stats/stats.h"

static void limit_file_size(void)
{
	set_limit(RLIMIT_FSIZE, 500);
}

static void expect(void (*prepare)(void), char *setting, const char *cause)
{
	struct outcome outcome = run_self(prepare, (char *[]){setting, NULL});
	CHECK(outcome.status == 0 && outcome.lines == 1 && strstr(outcome.errors, cause));
}

int main(int argc, char **argv)
{
	struct stat status;
	if (argc > 1) {
		run_threads(3);
		return 0;
	}
	OK(mkfifo("fifo", 0644) || mkdir("folder", 0755));
	expect(NULL, "MNTHREAD_STATS=absent/stats", "no such directory");
	expect(NULL, "MNTHREAD_TRACE=absent/trace", "no such directory");
	expect(NULL, "MNTHREAD_STATS=folder", "is a directory");
	expect(NULL, "MNTHREAD_STATS=fifo", "not a regular file");
	expect(limit_file_size, "MNTHREAD_STATS=stats", "size limit");
	expect(limit_file_size, "MNTHREAD_TRACE=trace", "size limit");
	CHECK(stat("fifo", &status) == 0 && S_ISFIFO(status.st_mode) && entries_in(".") == 2);
}
