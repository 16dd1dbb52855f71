/* Reads a clock through the vDSO where it can answer, and by the real syscall otherwise. */
#include "vdso/clock.h"

#include "vdso/vdso.h"
#include "x86/syscall.h"

int64_t clock_now(clockid_t clock)
{
	struct timespec now = {0};
	long error = vdso.clock_gettime && vdso_knows(clock) ? vdso.clock_gettime(clock, &now)
							     : sys(SYS_clock_gettime, clock, &now);

	return error ? error : timespec_to_ns(&now);
}
