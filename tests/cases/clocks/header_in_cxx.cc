/*
 * mnthread.h in C++. Its precise time stays precise in coarse mode.
 * @env MNTHREAD_CLOCK=coarse
 */
#include "tests/cases/clocks/header.h"

int main()
{
	check_header();
}
