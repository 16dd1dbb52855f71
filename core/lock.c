#include "core/lock.h"

#include <linux/futex.h>
#include <time.h>

#include "core/worker.h"

enum { SPINS = 100, YIELDS = 20 };

void back_off(unsigned *steps)
{
	/* A futex is the one way to sleep that every threaded program's seccomp filter allows. */
	static const struct timespec nap = {0, MICROSECOND};
	static const uint32_t never_changes;

	if (*steps < SPINS) {
		++*steps;
		cpu_pause();
	} else if (*steps < SPINS + YIELDS && !this_worker()->confined) {
		++*steps;
		sys(SYS_sched_yield); /* we may have been woken on the CPU of the one we wait for */
	} else {
		sys(SYS_futex, &never_changes, FUTEX_WAIT_PRIVATE, 0, &nap);
	}
}

void lock_wait(struct lock *lock)
{
	unsigned steps = 0;

	do
		back_off(&steps);
	while (load_relaxed(lock->held) || atomic_exchange(&lock->held, 1));
}
