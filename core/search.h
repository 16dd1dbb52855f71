/* How a pool worker finds a thread when its run queue is empty or its chores are due. */
#ifndef MN_CORE_SEARCH_H
#define MN_CORE_SEARCH_H

#include "core/scheduler.h"

/* Sleeps if need be. Returns with a processor. */
struct thread *search_for_thread(struct worker *self);
void global_queue_push(struct thread_queue *queue, struct thread *thread);
bool processor_has_backlog(struct processor *processor);
/* Moves every thread of a run queue to the global one. */
void run_queue_give_away(struct processor *processor);

#endif
