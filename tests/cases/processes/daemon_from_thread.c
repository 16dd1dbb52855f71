/* daemon() works from a secondary thread, and the daemon can start threads of its own. */
#include "tests/cases/case.h"

static int report[2];

static void *reporter(void *arg)
{
	sleep_ms(5);
	put_byte(report[1], 'x');
	return NULL;
}

static void *detach(void *arg)
{
	pid_t before = getpid();
	OK(daemon(0, 0));
	CHECK(getpid() != before && getsid(0) == getpid() && gettid() == getpid());
	run_all(8, reporter);
	_exit(0);
}

static void launch(void)
{
	start_crowd(NULL);
	join(spawn(detach, 0));
}

int main(void)
{
	char byte;
	OK(pipe(report));
	OK(in_child(launch));
	OK(close(report[1]));
	for (int i = 0; i < 8; i++)
		CHECK(get_byte(report[0]) == 'x');
	CHECK(read(report[0], &byte, 1) == 0);
}
