/* Every read of the file is whole, while it is replaced under a program that closes every
 * descriptor.
 * @preloaded-only
 * @env MNTHREAD_STATS=stats
 */
#include "tests/cases/stats/stats.h"

int main(void)
{
	char text[16384];
	run_threads(1);
	for (int fd = 3; fd < 1024; fd++)
		close(fd);
	AWAIT(threads_created("stats") >= 0);
	for (long rewrites = 0, last = -1; rewrites < 3; run_threads(1)) {
		read_file("stats", text, sizeof text);
		CHECK(strncmp(text, "format_version 1\n", 17) == 0);
		CHECK(strstr(text, "_role service\n") && text[strlen(text) - 1] == '\n');
		long created = threads_created("stats");
		rewrites += created != last;
		last = created;
	}
	CHECK(open("/dev/null", O_RDONLY) == 3);
}
