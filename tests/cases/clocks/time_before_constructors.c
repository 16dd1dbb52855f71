/* The time functions work in an ifunc resolver, which runs before every constructor. */
#include "tests/cases/clocks/clocks.h"

static int checked;

static void do_no_more(void)
{
}

__attribute__((used)) static void (*resolve(void))(void)
{
	struct timespec resolution;

	check_wall_time();
	OK(clock_getres(CLOCK_MONOTONIC, &resolution));
	CHECK(to_ns(resolution) > 0);
	checked = 1;
	return do_no_more;
}

void resolved(void) __attribute__((ifunc("resolve")));

int main(void)
{
	CHECK(checked);
	resolved();
}
