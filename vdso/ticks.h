/*
 * Ticks: the cheapest time that is right for accounting.
 *
 * A tick is a cycle of the TSC where that is trustworthy, and a nanosecond of CLOCK_MONOTONIC
 * elsewhere. Only differences mean anything, and only they should be converted, since the rate is
 * refined as the process runs. The read is not fenced: one taken on another worker can appear a
 * little later than this one, so compare as signed numbers.
 */
#ifndef MN_VDSO_TICKS_H
#define MN_VDSO_TICKS_H

#include <stdatomic.h>
#include <stdint.h>

#include "x86/tsc.h"

#define TICKS_RATE_SHIFT 32

enum ticks_source { TICKS_UNDECIDED, TICKS_TSC, TICKS_CLOCK };

struct ticks_scale {
	_Atomic enum ticks_source source; /* decided once, by ticks_init() */
	_Atomic uint64_t ns_per_tick;	  /* fixed point; written by calibration */
	_Atomic uint64_t ticks_per_ns;	  /* likewise */
};

extern struct ticks_scale ticks_scale __attribute__((visibility("hidden")));

/* Reads CLOCK_MONOTONIC. The scheduler replaces it with one that moves to the worker's stack. */
extern int64_t (*ticks_fallback)(void) __attribute__((visibility("hidden")));

/* Chooses the source and measures a first rate. Any thread may call it, any number of times. */
void ticks_init(void);

/* Refines the rate; cheap when too little time has passed. Calls clock_now(). */
void ticks_calibrate(void);

/* The same ticks, read after all earlier instructions, on the caller's stack. */
uint64_t ticks_now_ordered(void);

static inline __attribute__((always_inline)) uint64_t ticks_now(void)
{
	enum ticks_source source = atomic_load_explicit(&ticks_scale.source, memory_order_relaxed);

	return __builtin_expect(source == TICKS_TSC, 1) ? tsc_read() : (uint64_t)ticks_fallback();
}

/* Saturates, so that "for ever" stays far away. */
static inline uint64_t ticks_rescale(uint64_t value, _Atomic uint64_t *rate)
{
	unsigned __int128 scaled =
		(unsigned __int128)value * atomic_load_explicit(rate, memory_order_relaxed) >>
		TICKS_RATE_SHIFT;

	return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

static inline uint64_t ticks_to_ns(uint64_t ticks)
{
	return ticks_rescale(ticks, &ticks_scale.ns_per_tick);
}

static inline uint64_t ns_to_ticks(uint64_t ns)
{
	return ticks_rescale(ns, &ticks_scale.ticks_per_ns);
}

#endif
