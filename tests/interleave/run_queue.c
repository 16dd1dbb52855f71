/* A run queue of four slots: each thread comes out exactly once, also as the indices wrap. */
#include "tests/interleave/machine.h"

#include "core/run_queue.h"

enum { THREADS = 6, OWNER = 0 };

static struct run_queue queues[MOST_CPUS];
static struct thread threads[THREADS];
static int queued[THREADS];

static void take(struct thread *thread)
{
	if (thread)
		CHECK(queued[thread - threads]-- == 1);
}

static void push(int index)
{
	queued[index] = 1;
	if (!run_queue_push(&queues[OWNER], &threads[index]))
		queued[index] = 0;
}

static void push_next(int index)
{
	queued[index] = 1;
	if (!run_queue_push_next(&queues[OWNER], &threads[index]))
		queued[index] = 0;
}

static void drain(struct run_queue *queue)
{
	for (struct thread *thread; (thread = run_queue_take(queue));)
		take(thread);
	CHECK(run_queue_is_empty(queue));
}

static void set_up_empty(void)
{
	for (int i = 0; i < MOST_CPUS; i++)
		queues[i].ends = queues[i].next_ends = (struct ring_ends){UINT32_MAX, UINT32_MAX};
}

static void set_up_three(void)
{
	set_up_empty();
	for (int i = 0; i < 3; i++)
		push(i);
}

static void overfill(void)
{
	for (int i = 3; i < THREADS; i++)
		push(i);
	drain(&queues[OWNER]);
}

static void push_and_take(void)
{
	push_next(0);
	push(1);
	take(run_queue_take(&queues[OWNER]));
	push_next(2);
	push(3);
	drain(&queues[OWNER]);
}

static void steal_from(struct run_queue *victim)
{
	struct run_queue *own = &queues[cpu_index()];

	if (run_queue_steal(own, victim))
		drain(own);
	else
		take(run_queue_take_next(victim));
}

static void thief(void)
{
	steal_from(&queues[OWNER]);
}

static void thief_of_thief(void)
{
	steal_from(&queues[OWNER + 1]);
}

static void nothing_is_lost(void)
{
	for (int i = 0; i < THREADS; i++)
		CHECK(queued[i] == 0);
}

const struct scenario scenarios[] = {
	{"full_ring", set_up_three, {overfill, thief, thief}, nothing_is_lost},
	{"run_next", set_up_empty, {push_and_take, thief, thief}, nothing_is_lost},
	{"stolen_twice", set_up_three, {overfill, thief, thief_of_thief}, nothing_is_lost},
	{0},
};
