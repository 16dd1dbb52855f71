/* The program's clocks: what the rest of the runtime tells the interposed time functions. */
#ifndef MN_PRELOAD_CLOCKS_H
#define MN_PRELOAD_CLOCKS_H

#include <stdbool.h>

/* True while the program's reads are coarse. Written by clocks_start() and clocks_stop(). */
extern bool clocks_coarse __attribute__((visibility("hidden")));

/* For the constructor, whether or not M:N will run: also resolves the vDSO for clock_now(). */
void clocks_init(bool coarse);

/* M:N begins. Call it in either clock mode, while there is one thread. */
void clocks_start(void);

/* Undoes clocks_start(), for a fork child, which has one thread again. */
void clocks_stop(void);

/* Brings the coarse clocks up to the precise time. Calls clock_now(). */
void clocks_catch_up(void);

/*
 * Call it, on a worker's stack, after every wait that time may have ended: a sleep, a time-out
 * (even one already past), a signal, or a descriptor that may be a timer. It writes a line that
 * all readers share, so leave it out when the cause is known to be another thread or a socket.
 */
static inline void clocks_after_wait(void)
{
	if (clocks_coarse)
		clocks_catch_up();
}

#endif
