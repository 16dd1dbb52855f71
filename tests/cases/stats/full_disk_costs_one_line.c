/* A full disk gets one line and leaves no draft behind; the file appears once there is room.
 * @preloaded-only
 */
#include "tests/cases/stats/stats.h"

#include <sys/mount.h>

int main(int argc, char **argv)
{
	static char block[4096];
	if (argc > 1) {
		int filler = creat("disk/filler", 0644);
		while (write(filler, block, sizeof block) > 0)
			continue;
		run_threads(3);
		AWAIT(lseek(2, 0, SEEK_END) > 0);
		CHECK(writer_of("disk/stats") == 0);
		OK(close(filler) || unlink("disk/filler"));
		return 0;
	}
	OK(mkdir("disk", 0755));
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    mount("tmpfs", "disk", "tmpfs", 0, "size=64k"))
		SKIP("cannot mount a small file system");
	struct outcome outcome = run_self(NULL, (char *[]){"MNTHREAD_STATS=disk/stats", NULL});
	CHECK(outcome.status == 0 && outcome.lines == 1 && strstr(outcome.errors, "no space"));
	CHECK(threads_created("disk/stats") == 3 && entries_in("disk") == 1);
}
