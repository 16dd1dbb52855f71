/*
 * Idle processors and idle workers.
 *
 * One idle worker waits in the poller, the others on their bells, and one of them wakes for the
 * first deadline. No wake-up is lost: a thread enters a global queue, and a worker goes idle, under
 * the same lock; a run queue has an owner that empties it before going idle; and the monitor is
 * awake whenever any processor is busy.
 */
#ifndef MN_CORE_IDLE_H
#define MN_CORE_IDLE_H

#include "core/scheduler.h"

/* Returns false if not even one processor could be allocated. */
bool processors_init(uint32_t limit);
void processors_set_limit(uint32_t limit);
bool processor_try_acquire(struct worker *self);
/* Its worker cannot go on with it: passes its threads, and the duty to poll, to others. */
void processor_abandon(struct processor *processor);

/* Gives up the processor, if any, and returns with one when there may be work. */
void idle_wait(struct worker *self);
/* Sends an idle processor to look for work, unless one is looking already. */
void start_helper(void);
/* Only one worker at a time searches unasked. Returns whether the caller is searching. */
bool begin_searching(struct worker *self);
void end_searching(struct worker *self);

/* Ends every pool worker. All threads must be pinned. */
void pool_stop(void);

#endif
