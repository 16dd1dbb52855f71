/* Making and ending threads, in the ways that programs do. */
#include "tests/bench/wide/wide.h"

#include <semaphore.h>
#include <threads.h>

enum { TREE_DEPTH = 4, TREE_THREADS = (2 << TREE_DEPTH) - 2 };

static void *identity(void *argument)
{
	return argument;
}

static void run_one(const pthread_attr_t *attributes, void *(*body)(void *))
{
	pthread_t thread;
	void *result;
	MUST(pthread_create(&thread, attributes, body, &result) == 0);
	MUST(pthread_join(thread, &result) == 0 && result == &result);
}

static void create_and_join(struct runner *self)
{
	run_one(NULL, identity);
}

static void create_with_odd_stacks(struct runner *self)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	MUST(pthread_attr_setstacksize(&attributes, (self->laps % 13 + 1) * 40960) == 0);
	run_one(&attributes, identity);
}

static void *use_stack(void *argument)
{
	volatile char frame[128 << 10];
	for (size_t i = 0; i < sizeof frame; i += 4096)
		frame[i] = 1;
	return argument;
}

static void create_deep(struct runner *self)
{
	run_one(NULL, use_stack);
}

static void *unwind(void *argument)
{
	pthread_exit(argument);
}

static void create_and_exit(struct runner *self)
{
	run_one(NULL, unwind);
}

static int c11_body(void *argument)
{
	return 7;
}

static void create_c11(struct runner *self)
{
	thrd_t thread;
	int result;
	MUST(thrd_create(&thread, c11_body, NULL) == thrd_success);
	MUST(thrd_join(thread, &result) == thrd_success && result == 7);
}

static void *post(void *semaphore)
{
	MUST(sem_post(semaphore) == 0);
	return NULL;
}

static void create_detached(struct runner *self)
{
	static __thread sem_t ran;
	pthread_t thread;
	if (self->laps == 1)
		sem_init(&ran, 0, 0);
	MUST(pthread_create(&thread, NULL, post, &ran) == 0 && pthread_detach(thread) == 0);
	MUST(sem_wait(&ran) == 0);
}

static void *wait_for_ever(void *argument)
{
	for (;;)
		pause();
	return argument;
}

static void create_and_cancel(struct runner *self)
{
	pthread_t thread;
	void *result;
	MUST(pthread_create(&thread, NULL, wait_for_ever, NULL) == 0 &&
	     pthread_cancel(thread) == 0);
	MUST(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

/* Returns the number of its descendants. */
static void *branch(void *depth)
{
	pthread_t children[2];
	long descendants = 0;
	for (int i = 0; depth && i < 2; i++)
		MUST(pthread_create(&children[i], NULL, branch, (void *)((long)depth - 1)) == 0);
	for (int i = 0; depth && i < 2; i++) {
		void *below;
		MUST(pthread_join(children[i], &below) == 0);
		descendants += 1 + (long)below;
	}
	return (void *)descendants;
}

static void create_tree(struct runner *self)
{
	while (running(self))
		MUST((long)branch((void *)TREE_DEPTH) == TREE_THREADS);
}

static double first_thread(void)
{
	double began = now_ns();
	run_one(NULL, identity);
	return now_ns() - began;
}

const struct workload thread_workloads[] = {
	{"create-join", USUAL, REPEAT(create_and_join)},
	{"create-among-idle", HUGE, REPEAT(create_and_join), .active = 2},
	{"create-detached", USUAL, REPEAT(create_detached)},
	{"create-c11", FEW, REPEAT(create_c11)},
	{"create-odd-stacks", FEW, REPEAT(create_with_odd_stacks)},
	{"create-deep-stack", FEW, REPEAT(create_deep)},
	{"create-exit", FEW, REPEAT(create_and_exit)},
	{"create-cancel", USUAL, REPEAT(create_and_cancel)},
	{"create-nested", FEW, create_tree, .batch = TREE_THREADS},
	{"first-thread", FEW, .measure = first_thread},
	{0},
};
