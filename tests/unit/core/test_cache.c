/* Magazines and a depot against a record of who has each object. */
#include "tests/unit/core/units.h"

enum { OBJECTS = 3000, LONGEST_BURST = 700 };

static struct object {
	bool cached;
} objects[OBJECTS];
static struct depot depot;
static struct magazine magazines[2];
static GQueue outside;
static size_t released;

static void leave(void *item)
{
	struct object *object = item;

	EXPECT(object->cached);
	object->cached = false;
	g_queue_push_tail(&outside, object);
}

static void release(void *item)
{
	leave(item);
	released++;
}

static void give(struct magazine *magazine)
{
	struct object *object = g_queue_pop_head(&outside);

	released = 0;
	object->cached = true;
	cache_give(&depot, magazine, object, release);
	EXPECT(mapping_fails || !released);
}

static void take(struct magazine *magazine)
{
	bool empty = !depot.count && !(magazine && magazine->count);
	struct object *object = cache_take(&depot, magazine);

	EXPECT(!object == empty);
	if (object)
		leave(object);
}

START_TEST(objects_are_never_lost_and_only_the_surplus_is_released)
{
	size_t lowest = 0;

	for (int i = 0; i < OBJECTS; i++)
		g_queue_push_tail(&outside, &objects[i]);
	for (int step = 0; step < STEPS / 10; step++) {
		struct magazine *magazine = random_below(3) ? &PICK(magazines) : NULL;
		size_t burst = random_below(LONGEST_BURST);
		int dice = random_below(8);

		mapping_fails = random_below(3) == 0;
		if (dice < 3) {
			while (burst-- && outside.length)
				give(magazine);
		} else if (dice < 6) {
			while (burst--)
				take(magazine);
			lowest = MIN(lowest, depot.count);
		} else if (dice == 6) {
			lowest = depot.count;
			EXPECT(depot_age(&depot) == (lowest > 0));
		} else {
			released = 0;
			EXPECT(depot_trim(&depot, burst, release) == (burst <= lowest));
			EXPECT(released == MIN(burst, lowest));
			lowest -= released;
		}
		EXPECT(outside.length + depot.count + magazines[0].count + magazines[1].count ==
		       OBJECTS);
	}
}
END_TEST

void add_cache_tests(TCase *tests)
{
	tcase_add_test(tests, objects_are_never_lost_and_only_the_surplus_is_released);
}
