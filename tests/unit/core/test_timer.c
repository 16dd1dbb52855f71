/* Two timer heaps against an array that says where each timer is armed. */
#include "tests/unit/core/units.h"

enum { TIMERS = 200, SPREAD = 300 };

static struct timers heaps[2];
static struct timer timers[TIMERS];
static struct timers *armed_in[TIMERS];
static struct deadline expiring;

static int64_t earliest(const struct timers *heap, enum timer_clock clock)
{
	int64_t first = NEVER;

	for (int i = 0; i < TIMERS; i++)
		if (armed_in[i] == heap && timers[i].deadline.clock == clock)
			first = min64(first, timers[i].deadline.ns);
	return first;
}

static void expire(struct timer *timer)
{
	struct timers *heap = armed_in[timer - timers];

	EXPECT(heap && heap->lock.held);
	EXPECT(timer->deadline.clock == expiring.clock && timer->deadline.ns <= expiring.ns);
	EXPECT(timer->deadline.ns == earliest(heap, expiring.clock));
	armed_in[timer - timers] = NULL;
}

START_TEST(timers_fire_once_in_order_and_never_early)
{
	timers_init(&heaps[0]);
	timers_init(&heaps[1]);
	for (int step = 0; step < STEPS; step++) {
		struct timers *heap = &PICK(heaps);
		enum timer_clock clock = random_below(TIMER_CLOCKS);
		int i = random_below(TIMERS), now = step / 8 - SPREAD;

		if (random_below(16) == 0) {
			expiring = (struct deadline){now, clock};
			timers_expire(heap, clock, now, expire);
			EXPECT(earliest(heap, clock) > now);
		} else if (armed_in[i] || random_below(8) == 0) {
			timer_disarm(&timers[i]);
			armed_in[i] = NULL;
		} else {
			timers[i].deadline =
				(struct deadline){now + random_below(SPREAD) / 4, clock};
			timer_arm(armed_in[i] = heap, &timers[i]);
		}
		EXPECT(timers[i].armed_in == armed_in[i]);
		EXPECT(heap->earliest[clock] == earliest(heap, clock));
	}
}
END_TEST

void add_timer_tests(TCase *tests)
{
	tcase_add_test(tests, timers_fire_once_in_order_and_never_early);
}
