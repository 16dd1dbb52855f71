/* ITIMER_PROF interrupts the thread that is using the CPU, at a place in the program's own code,
 * as profilers need. */
#include "tests/cases/case.h"
#include <sys/time.h>

enum { SAMPLES = 30 };
extern const char spin_start[], spin_end[];
static int samples, in_spin;
static __thread volatile int spinner;

static void handler(int sig, siginfo_t *info, void *context)
{
	const char *pc = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	if (spinner && pc >= spin_start && pc < spin_end)
		ADD(in_spin, 1);
	ADD(samples, 1);
}

static __attribute__((noinline)) void *spin(void *arg)
{
	spinner = 1;
	__asm__ volatile("spin_start: cmpl %1, %0; jl spin_start; spin_end:"
			 :
			 : "m"(samples), "i"(SAMPLES)
			 : "cc");
	return NULL;
}

int main(void)
{
	on_siginfo(SIGPROF, handler, SA_RESTART);
	OK(setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL));
	run_all(4, spin);
	CHECK(LOAD(in_spin) > SAMPLES / 2);
}
