/*
 * mnthread.h in a position-dependent C program, where a plain weak symbol would stay null.
 * @flags -fno-pie -no-pie
 */
#include "tests/cases/clocks/header.h"

int main(void)
{
	check_header();
}
