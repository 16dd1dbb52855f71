/*
 * When the auxiliary vector names no vDSO, syscalls answer, and time stays precise.
 * @flags -rdynamic
 * @env MNTHREAD_CLOCK=coarse
 */
#include "tests/cases/clocks/clocks.h"

#include <sys/auxv.h>

#include "preload/mnthread.h"

unsigned long __getauxval(unsigned long type);

unsigned long getauxval(unsigned long type)
{
	return type == AT_SYSINFO_EHDR ? 0 : __getauxval(type);
}

static void *body(void *argument)
{
	int64_t before = kernel_ns(CLOCK_MONOTONIC), tick = kernel_ns(CLOCK_MONOTONIC_COARSE);
	struct timespec *volatile nowhere = (struct timespec *)8;

	sleep_ms(2);
	check_wall_time();
	CHECK(mnthread_now().monotonic_ns >= before + 2000000);
	CHECK(clock_ns(CLOCK_MONOTONIC_COARSE) >= tick);
	/* The vDSO would crash on this. */
	if (mnthread_active())
		FAILS(clock_gettime(CLOCK_MONOTONIC, nowhere), EFAULT);
	return argument;
}

int main(void)
{
	body(NULL);
	run_all(4, body);
}
