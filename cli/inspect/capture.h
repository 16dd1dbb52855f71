/*
 * Taking each thread's backtrace with as little disturbance as there can be.
 *
 * A thread off the CPU is unwound while the process runs, and the result counts if the thread has
 * not run meanwhile. A worker that is in a blocking call or asleep is never stopped, since that
 * could end the call early. Only a worker that is running is stopped, alone, for the
 * length of one backtrace. If the command dies meanwhile, the kernel lets the worker go on.
 *
 * Stopping the whole process would give one instant's picture, but for a time that grows with the
 * number of threads.
 */
#ifndef MN_CLI_INSPECT_CAPTURE_H
#define MN_CLI_INSPECT_CAPTURE_H

#include "cli/inspect/roster.h"
#include "cli/inspect/unwind.h"

/* The member has been brought up to date. The backtrace is empty if none could be taken. */
typedef void capture_fn(struct member *member, const struct backtrace *backtrace, void *state);

/* Calls `take` for each member that has not ended. */
void capture_all(struct target *target, struct roster *roster, capture_fn *take, void *state);

#endif
