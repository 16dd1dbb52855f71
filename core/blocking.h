/*
 * Blocking calls: the bracket around a real syscall that may not return for a while.
 *
 * Inside it the monitor may give the processor to another worker, and a signal for the thread ends
 * the call. A kick for any other reason would cut a write short, so kicker and caller take turns on
 * one word: no kick is sent during a call, and no call starts while a kick is on its way.
 */
#ifndef MN_CORE_BLOCKING_H
#define MN_CORE_BLOCKING_H

#include "core/scheduler.h"

enum blocks { MAY_BLOCK, WILL_BLOCK };

/*
 * Returns on the same worker, which may have lost its processor; the thread gets another on its way
 * out of the gate. An interrupted call gives one of the -ERESTART results.
 */
long blocking_call(const struct call *call, enum blocks blocks);

/* Makes the worker leave the program, or a call that `thread` has been asked to interrupt. */
void worker_kick(struct worker *worker, struct thread *thread);
/* For the signal handler. Returns whether a kick was on its way. */
bool worker_take_kick(struct worker *self);
/* For the monitor: takes the processor from a worker that is still in the call `call_state`. */
bool worker_hand_off(struct worker *worker, struct processor *processor, uint32_t call_state);

#endif
