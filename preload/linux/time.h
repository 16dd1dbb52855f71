/* The program's time-outs, as deadlines. */
#ifndef MN_PRELOAD_LINUX_TIME_H
#define MN_PRELOAD_LINUX_TIME_H

#include <time.h>

#include "core/timer.h"
#include "preload/clocks.h"

/* Reads a timespec of the program's into *ns; NULL gives NEVER. Returns 0 or -errno. */
long read_time(const struct timespec *given, int64_t *ns);
struct deadline deadline_in(int64_t ns);
/* Reads a relative time-out. Returns 0 or -errno. */
long deadline_after(const struct timespec *given, struct deadline *deadline);
struct timespec time_left_until(struct deadline deadline);

void coarse_clocks_catch_up(void);

/* After a wait that time may have ended: the program's coarse clocks must show as much. */
static inline void time_has_passed(void)
{
	if (unlikely(clocks_coarse))
		coarse_clocks_catch_up();
}

#endif
