/* chroot confines every thread, and threads go on working without /proc. No descriptor that the
 * program did not open leads to a folder outside. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"

static void confined(void)
{
	FAILS(access("/proc", F_OK), ENOENT);
}
int main(void)
{
	struct stat file;
	char *jail = temp_path(0);
	OK(mkdir(jail, 0700));
	struct crowd *crowd = start_crowd(NULL);
	run_echoes();
	if (chroot(jail) != 0)
		SKIP("needs CAP_SYS_CHROOT");
	OK(chdir("/"));
	stop_crowd(crowd);
	crowd = start_crowd(confined);
	run_echoes();
	stop_crowd(crowd);
	for (int fd = 3; fd < 65536; fd++)
		CHECK(fstat(fd, &file) != 0 || !S_ISDIR(file.st_mode));
}
