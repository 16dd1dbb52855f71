/*
 * A pinned thread has a kernel thread to itself until it has undone every pin. The kernel thread
 * is told by the GS base, which the library sets for each one and the program's threads never see.
 * @preloaded-only
 */
#include "tests/cases/clocks/clocks.h"

#include "preload/mnthread.h"

enum { THREADS = 12, ROUNDS = 40 };

static uintptr_t pinned_to[THREADS];

static uintptr_t kernel_thread(void)
{
	uintptr_t base;

	__asm__ volatile("rdgsbase %0" : "=r"(base));
	return base;
}

static void check_placement(long id, int round)
{
	reschedule(round);
	if (pinned_to[id])
		CHECK(kernel_thread() == pinned_to[id]);

	/* A claim that stands on both sides of our reading stood during it: none is made twice. */
	for (long other = 0; other < THREADS; other++) {
		uintptr_t claimed = other == id ? 0 : LOAD(pinned_to[other]);

		CHECK(claimed != kernel_thread() || claimed != LOAD(pinned_to[other]));
	}
}

static void *body(void *argument)
{
	long id = (long)argument;

	if (id % 3 == 0) {
		OK(mnthread_pin());
		STORE(pinned_to[id], kernel_thread());
		OK(mnthread_pin());
		OK(mnthread_unpin());
	}
	for (int round = 0; round < ROUNDS; round++)
		check_placement(id, round);
	if (id % 3 == 0) {
		STORE(pinned_to[id], 0);
		OK(mnthread_unpin());
	}
	CHECK(mnthread_unpin() != 0);
	for (int round = 0; round < ROUNDS; round++)
		check_placement(id, round);
	return NULL;
}

int main(void)
{
	run_all(THREADS, body);
}
