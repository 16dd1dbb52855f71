/* The futex table, with more addresses than buckets, against one list in order of arrival. */
#include "core/futex_table.h"
#include "core/park.h"
#include "tests/unit/core/units.h"

enum { THREADS = 48, ADDRESSES = 10 };

static struct waiter {
	struct thread thread;
	uintptr_t address; /* 0 while not in the table */
	uint32_t bits;
	bool timed_out;
} waiters[THREADS];
static GQueue arrivals;

static uintptr_t random_address(void)
{
	return PAGE + random_below(ADDRESSES) * 20;
}

static uint32_t random_bits(void)
{
	return 1 + random_below(7);
}

static struct waiter *oldest(uintptr_t address, uint32_t bits, bool even_timed_out)
{
	for (GList *link = arrivals.head; link; link = link->next) {
		struct waiter *waiter = link->data;

		if (waiter->address == address && waiter->bits & bits &&
		    (even_timed_out || !waiter->timed_out))
			return waiter;
	}
	return NULL;
}

static void expect_gone(struct waiter *waiter, enum wait_state how)
{
	EXPECT(waiter->thread.wait == how && !waiter->thread.in_futex_table);
	g_queue_remove(&arrivals, waiter);
	waiter->address = 0;
	waiter->timed_out = false;
}

/* Its next step: it waits, times out, or takes itself out. */
static void advance(struct waiter *waiter)
{
	if (!waiter->address) {
		waiter->address = random_address();
		waiter->bits = random_bits();
		park_prepare(&waiter->thread, WAIT_FUTEX, waiter->address);
		struct futex_bucket *bucket = futex_lock(waiter->address);

		futex_enqueue(bucket, &waiter->thread, waiter->bits);
		futex_unlock(bucket);
		g_queue_push_tail(&arrivals, waiter);
	} else if (waiter->timed_out) {
		futex_leave(&waiter->thread);
		expect_gone(waiter, TIMED_OUT);
	} else if (random_below(4) == 0) {
		EXPECT(thread_claim(&waiter->thread, TIMED_OUT));
		waiter->timed_out = true;
	}
}

static void wake(uintptr_t address, int at_most, uint32_t bits)
{
	int woken = futex_wake(address, at_most, bits);

	for (struct waiter *waiter; at_most-- && (waiter = oldest(address, bits, false)); woken--) {
		EXPECT(g_queue_pop_head(&enqueued) == &waiter->thread);
		expect_gone(waiter, WOKEN);
	}
	EXPECT(woken == 0 && enqueued.length == 0);
}

static void claim_one(uintptr_t address)
{
	struct waiter *waiter = oldest(address, UINT32_MAX, false);
	struct futex_bucket *bucket = futex_lock(address);

	EXPECT(futex_claim_one(address) == (struct thread *)waiter);
	futex_unlock(bucket);
	if (waiter)
		expect_gone(waiter, WOKEN);
}

static void move(uintptr_t from, uintptr_t to, int at_most)
{
	g_autoptr(GList) before = g_list_copy(arrivals.head);
	int moved = 0;

	for (GList *link = before; link && moved < at_most; link = link->next) {
		struct waiter *waiter = link->data;

		if (waiter->address != from || waiter->timed_out)
			continue;
		moved++;
		waiter->address = to;
		if (from != to && g_queue_remove(&arrivals, waiter))
			g_queue_push_tail(&arrivals, waiter);
	}
	futex_lock_both(from, to);
	EXPECT(futex_move_locked(from, to, at_most) == moved);
	futex_unlock_both(from, to);
}

START_TEST(waiters_are_woken_and_moved_oldest_first)
{
	EXPECT(futex_table_init());
	for (int step = 0; step < STEPS * 4; step++) {
		uintptr_t address = random_address();
		int dice = random_below(16), at_most = random_below(4) ?: INT32_MAX;

		if (dice == 0)
			wake(address, at_most, random_bits());
		else if (dice == 1)
			claim_one(address);
		else if (dice < 4)
			move(address, random_address(), at_most - 1);
		else
			advance(&PICK(waiters));
		EXPECT(futex_first_waiter(address) ==
		       (struct thread *)oldest(address, UINT32_MAX, true));
	}
}
END_TEST

void add_futex_table_tests(TCase *tests)
{
	tcase_add_test(tests, waiters_are_woken_and_moved_oldest_first);
}
