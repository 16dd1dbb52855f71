/*
 * Chooses the source of ticks and measures their rate.
 *
 * The rate is the slope between two samples of the TSC and CLOCK_MONOTONIC. The first pair is only
 * microseconds apart, so as not to delay the first thread; later pairs lie further apart and
 * replace it. We rejected the frequency in CPUID, which AMD and most hypervisors leave out.
 */
#include "vdso/ticks.h"

#include "vdso/clock.h"
#include "vdso/clocksource.h"

#define RATE_ONE (1ULL << TICKS_RATE_SHIFT)
#define FIRST_SPAN_NS 20000
#define LONGEST_SPAN_NS NS_PER_SECOND
#define SAMPLE_TRIES 4
#define SUSPECT_FRACTION 32 /* a change of rate above one part in this needs confirming */

struct sample {
	uint64_t ticks;
	int64_t ns;
};

static int64_t read_monotonic(void)
{
	return clock_now(CLOCK_MONOTONIC);
}

struct ticks_scale ticks_scale = {.ns_per_tick = RATE_ONE, .ticks_per_ns = RATE_ONE};
int64_t (*ticks_fallback)(void) = read_monotonic;

static _Atomic enum tsc_fence fence; /* every caller of ticks_init() stores the same */

static struct {
	atomic_flag busy; /* guards the rest; nobody waits for it */
	struct sample last;
	int64_t span_ns; /* the least distance to the next sample; 0 before the first */
	bool suspect;	 /* the last rate measured was set aside */
} calibration = {.busy = ATOMIC_FLAG_INIT};

static uint64_t read_tsc(void)
{
	return tsc_read_ordered(atomic_load_explicit(&fence, memory_order_relaxed));
}

/* The tightest of a few tries, since an interrupt may land in any one. */
static struct sample take_sample(void)
{
	struct sample best = {0};
	uint64_t tightest = UINT64_MAX;

	for (int i = 0; i < SAMPLE_TRIES; i++) {
		uint64_t before = read_tsc();
		int64_t ns = read_monotonic();
		uint64_t width = read_tsc() - before;

		if (width < tightest) {
			tightest = width;
			best = (struct sample){.ticks = before + width / 2, .ns = ns};
		}
	}
	return best;
}

static uint64_t ratio(uint64_t dividend, uint64_t divisor)
{
	return (uint64_t)(((unsigned __int128)dividend << TICKS_RATE_SHIFT) / divisor);
}

static void set_rate(uint64_t ticks, uint64_t ns)
{
	atomic_store_explicit(&ticks_scale.ns_per_tick, ratio(ns, ticks), memory_order_relaxed);
	atomic_store_explicit(&ticks_scale.ticks_per_ns, ratio(ticks, ns), memory_order_relaxed);
}

/* A suspend or a migration spoils one span. A second odd one in a row is a true change of rate. */
static void refine(struct sample from, struct sample to)
{
	int64_t ticks = (int64_t)(to.ticks - from.ticks), ns = to.ns - from.ns;

	if (ticks <= 0 || ns <= 0)
		return;

	uint64_t expected = ticks_to_ns(ticks), slack = ns / SUSPECT_FRACTION;

	calibration.suspect =
		!calibration.suspect && (expected < ns - slack || expected > ns + slack);
	if (!calibration.suspect)
		set_rate(ticks, ns);
}

void ticks_calibrate(void)
{
	/* Acquire the last calibration. Partners: the release below, ticks_init()'s CAS. */
	if (atomic_load_explicit(&ticks_scale.source, memory_order_acquire) != TICKS_TSC ||
	    atomic_flag_test_and_set_explicit(&calibration.busy, memory_order_acquire))
		return;

	int64_t span = read_monotonic() - calibration.last.ns;

	if (span >= calibration.span_ns) {
		struct sample now = take_sample();

		if (calibration.span_ns)
			refine(calibration.last, now);
		else
			span = FIRST_SPAN_NS;
		calibration.last = now;
		calibration.span_ns = span < LONGEST_SPAN_NS / 2 ? 2 * span : LONGEST_SPAN_NS;
	}
	atomic_flag_clear_explicit(&calibration.busy, memory_order_release);
}

static bool measure_first_rate(void)
{
	struct sample from = take_sample(), to;

	do
		to = take_sample();
	while (to.ns >= 0 && to.ns - from.ns < FIRST_SPAN_NS);
	if (to.ns < 0 || to.ticks <= from.ticks)
		return false;
	set_rate(to.ticks - from.ticks, to.ns - from.ns);
	return true;
}

/* Takes no lock, as a signal handler may get here: racing callers each do the work. */
void ticks_init(void)
{
	enum ticks_source decided = atomic_load(&ticks_scale.source);

	if (decided != TICKS_UNDECIDED)
		return;

	struct tsc_features features = tsc_features();

	atomic_store_explicit(&fence, tsc_best_fence(features), memory_order_relaxed);
	bool use_tsc = features.invariant && clocksource_offers_tsc() && measure_first_rate();

	/* A racer that could not open /sys may win; then our rate is the wrong one. */
	if (!atomic_compare_exchange_strong(&ticks_scale.source, &decided,
					    use_tsc ? TICKS_TSC : TICKS_CLOCK) &&
	    decided == TICKS_CLOCK)
		set_rate(1, 1);
	ticks_calibrate();
}

uint64_t ticks_now_ordered(void)
{
	/* Acquire sees the choice of fence. Partner: the CAS in ticks_init(). */
	if (atomic_load_explicit(&ticks_scale.source, memory_order_acquire) == TICKS_UNDECIDED)
		ticks_init();
	return ticks_scale.source == TICKS_TSC ? read_tsc() : (uint64_t)read_monotonic();
}
