/* Two run queues against two lists, across the wrap of their indices. */
#include "core/run_queue.h"
#include "tests/unit/core/units.h"

struct pair {
	struct run_queue real;
	GQueue ring, next;
};

static void push(struct pair *pair, struct thread *thread)
{
	bool fits = pair->ring.length < RUN_QUEUE_SLOTS;

	EXPECT(run_queue_push(&pair->real, thread) == fits);
	if (fits)
		g_queue_push_tail(&pair->ring, thread);
}

static void push_next(struct pair *pair, struct thread *thread)
{
	bool fits = pair->next.length < RUN_NEXT_SLOTS;

	EXPECT(run_queue_push_next(&pair->real, thread) == fits);
	if (fits)
		g_queue_push_tail(&pair->next, thread);
}

static void take(struct pair *pair)
{
	EXPECT(run_queue_take(&pair->real) ==
	       (g_queue_pop_head(&pair->next) ?: g_queue_pop_head(&pair->ring)));
}

static void steal(struct pair *own, struct pair *victim)
{
	uint32_t half = (victim->ring.length + 1) / 2;

	while (own->ring.length)
		take(own);
	EXPECT(run_queue_steal(&own->real, &victim->real) == half);
	while (half--)
		g_queue_push_tail(&own->ring, g_queue_pop_head(&victim->ring));
}

START_TEST(queues_keep_order_and_give_up_the_older_half)
{
	static struct pair pairs[2];

	for (int i = 0; i < 2; i++) {
		uint32_t start = -random_below(STEPS / 32);

		pairs[i].real.ends = pairs[i].real.next_ends = (struct ring_ends){start, start};
	}
	for (uintptr_t step = 1; step <= STEPS; step++) {
		int which = random_below(2), dice = random_below(16);
		struct pair *pair = &pairs[which];
		struct thread *thread = (struct thread *)(step * CACHE_LINE);

		if (dice < 6) {
			push(pair, thread);
		} else if (dice < 9) {
			push_next(pair, thread);
		} else if (dice < 15) {
			take(pair);
		} else {
			steal(pair, &pairs[!which]);
		}
		EXPECT(run_queue_ring_length(&pair->real) == pair->ring.length);
		EXPECT(run_queue_is_empty(&pair->real) ==
		       (!pair->next.length && !pair->ring.length));
	}
}
END_TEST

void add_run_queue_tests(TCase *tests)
{
	tcase_add_test(tests, queues_keep_order_and_give_up_the_older_half);
}
