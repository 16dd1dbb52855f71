/* Each clock id gives the kernel's time, resolution and errors, before the first thread and after.
 */
#include "tests/cases/clocks/clocks.h"

static void check_clock(clockid_t clock)
{
	struct timespec before, now, resolution;

	if (syscall(SYS_clock_gettime, clock, &before) != 0) {
		int expected = errno;

		errno = 0;
		FAILS(clock_gettime(clock, &now), expected);
		errno = 0;
		FAILS(clock_getres(clock, &now), expected);
		return;
	}
	OK(syscall(SYS_clock_getres, clock, &resolution));
	errno = EXDEV;
	OK(clock_gettime(clock, &now));
	CHECK(errno == EXDEV);
	CHECK(to_ns(before) <= to_ns(now) && to_ns(now) <= kernel_ns(clock));
	OK(clock_getres(clock, &now));
	CHECK(to_ns(now) == to_ns(resolution));
	OK(clock_getres(clock, NULL));
}

static void *check_all(void *argument)
{
	struct timespec *volatile nowhere = (struct timespec *)8, unused;
	struct timezone zone = {-1, -1}, kernel_zone;
	struct timeval now;
	clockid_t own;

	for (clockid_t clock = 0; clock < 16; clock++)
		check_clock(clock);
	check_clock(INT_MAX);
	check_clock(INT_MIN);
	OK(pthread_getcpuclockid(pthread_self(), &own));
	check_clock(own);
	OK(clock_getcpuclockid(getpid(), &own));
	check_clock(own);
	FAILS(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, nowhere), EFAULT);

	check_wall_time();
	CHECK(timespec_get(&unused, 0) == 0 && timespec_get(&unused, 99) == 0);
	OK(gettimeofday(&now, &zone));
	OK(syscall(SYS_gettimeofday, NULL, &kernel_zone));
	OK(memcmp(&zone, &kernel_zone, sizeof zone));
	return argument;
}

int main(void)
{
	check_all(NULL);
	/* Long enough to cross several ticks of the coarse clocks. */
	for (int64_t end = now_ms() + 30; now_ms() < end;)
		run_all(2, check_all);
}
