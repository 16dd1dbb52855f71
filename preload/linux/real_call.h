/* Making the program's call for real. */
#ifndef MN_PRELOAD_LINUX_REAL_CALL_H
#define MN_PRELOAD_LINUX_REAL_CALL_H

#include "core/blocking.h"
#include "preload/linux/signal.h"

/* Passes on to the thread a signal that the kernel sent its worker along with `result`. */
static inline long with_its_signal(long result)
{
	if (unlikely(result == -EPIPE || result == -EFBIG))
		signal_collect_from_worker(result == -EPIPE ? SIGPIPE : SIGXFSZ);
	return result;
}

static inline long real_call(const struct call *call, enum blocks blocks)
{
	return with_its_signal(blocking_call(call, blocks));
}

/* For calls that may stop a background process: the kernel looks at the caller's mask for that. */
long real_terminal_call(const struct call *call, enum blocks blocks);

#endif
