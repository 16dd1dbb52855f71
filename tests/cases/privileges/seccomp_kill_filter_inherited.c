/* A program survives a filter that kills on calls which it never makes, whether the filter came
 * through exec or was installed before the first thread. Running natively is a right answer. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/filter.h"
#include "tests/cases/relaunch.h"

static const int lists[][8] = {
	{SUBSTITUTE_CALLS, -1},
	{SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait, SYS_epoll_pwait, SYS_eventfd2, -1},
	{SYS_tgkill, SYS_rt_tgsigqueueinfo, SYS_timer_create, SYS_sigaltstack, -1},
};
static int list;
static void confine(void)
{
	kill_on(lists[list], 0);
}
int main(int argc, char **argv)
{
	if (argc == 2) {
		const char *own_list = getenv("LIST");
		if (own_list)
			kill_on(lists[atoi(own_list)], 0);
		run_echoes();
		return 0;
	}

	for (list = 0; list < 3; list++) {
		char setting[] = {'L', 'I', 'S', 'T', '=', '0' + list, 0};
		struct outcome inherited = run_self(confine, (char *[]){"MNTHREAD_STRICT", NULL});
		CHECK(inherited.status == 0 && inherited.lines <= 1);
		struct outcome own = run_self(NULL, (char *[]){"MNTHREAD_STRICT", setting, NULL});
		CHECK(own.status == 0 && own.lines <= 1);
	}
}
