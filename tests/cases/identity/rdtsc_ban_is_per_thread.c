/* A thread that has made rdtsc fault, and those that it starts, can still wait and be signalled,
 * also under a filter that keeps the ban in place. Other threads read the counter as before. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"
#include <setjmp.h>

static __thread sigjmp_buf recovery;
static sem_t never;

static void recover(int sig)
{
	siglongjmp(recovery, 1);
}

static int counter_faults(void)
{
	if (sigsetjmp(recovery, 1))
		return 1;
	__asm__ volatile("rdtsc" : : : "rax", "rdx");
	return 0;
}

static void counter_works(void)
{
	CHECK(!counter_faults());
}

/* The vDSO would fault. */
static int64_t kernel_us(void)
{
	struct timespec now;
	OK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void *inherit(void *arg)
{
	for (int round = 0; round < 10; round++) {
		int64_t before = kernel_us();
		OK(usleep(1000));
		CHECK(kernel_us() - before >= 1000 && counter_faults());
		FAILS(sem_timedwait(&never, &(struct timespec){1, 0}), ETIMEDOUT);
	}
	return NULL;
}

static void *ban(void *filtered)
{
	OK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV));
	join(spawn(inherit, 0));
	if (filtered)
		kill_on((int[]){SYS_prctl, -1}, 0);
	inherit(NULL);
	if (!filtered)
		CHECK(prctl(PR_SET_TSC, PR_TSC_ENABLE) == 0 && !counter_faults());
	return NULL;
}

int main(void)
{
	OK(sem_init(&never, 0, 0));
	on_signal(SIGSEGV, recover, 0);
	struct crowd *crowd = start_crowd(counter_works);
	run_all(2, ban);
	stop_crowd(crowd);
}
