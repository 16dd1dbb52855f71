/* A thread with a filter of its own makes TSYNC fail, but not once it has been joined. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"

static void *filtered(void *arg)
{
	refuse_call(SYS_getppid, EXDEV, 0);
	return NULL;
}

static int ignores_exiting_threads(void)
{
	int major, minor;
	FILE *release = fopen("/proc/sys/kernel/osrelease", "r");
	return release && fscanf(release, "%d.%d", &major, &minor) == 2 &&
	       major * 100 + minor >= 611;
}

int main(void)
{
	if (!ignores_exiting_threads())
		SKIP("needs Linux 6.11");
	confine_to_this_cpu();
	for (int round = 0; round < 50; round++) {
		join(spawn(filtered, 0));
		refuse_call(SYS_getpgid, EXDEV, SECCOMP_FILTER_FLAG_TSYNC);
	}
}
