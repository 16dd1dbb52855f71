/* The main thread can fork, and take a new user id, after the process has been idle. */
#include "tests/cases/case.h"

static void nothing(void)
{
}

int main(void)
{
	stop_crowd(start_crowd(NULL));
	sleep_ms(400);
	OK(seteuid(geteuid()));
	sleep_ms(400);
	OK(in_child(nothing));
}
