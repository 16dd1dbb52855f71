/* The functions that serve syscalls, and the few helpers that they share across files. */
#ifndef MN_PRELOAD_LINUX_CALLS_H
#define MN_PRELOAD_LINUX_CALLS_H

#include "preload/linux/task.h"

/* NOLINTBEGIN(readability-redundant-declaration): one function may serve several calls. */
#define SERVED(number, name, flags, how) serve_fn serve_##how;
#define HANDED(number, name, flags)
#define WAITS(number, name, flags)
#define PASSES(number, name, flags)
#define PINS(number, name, flags)
#include "preload/syscalls.def"
#undef SERVED
#undef HANDED
#undef WAITS
#undef PASSES
#undef PINS
/* NOLINTEND(readability-redundant-declaration) */

serve_fn serve_pinning;
/* The requests of preload/interpose.h. */
serve_fn serve_request;
serve_fn sleep_on_cpu_clock;

/* Makes a call on the caller's home, and pins it there for `cause` if the call works. */
long call_pinned(struct call *call, enum pin_cause cause);
uid_t current_uid(void);

void cpu_timers_init(void);
void privileges_init(void);

#endif
