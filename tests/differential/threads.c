/* Steps that make, end, delay and name threads, and check what belongs to each. */
#include "tests/differential/program.h"

#include <sched.h>

static void compute_for(long steps)
{
	for (unsigned long x = 1; steps--; x = x * x + 1)
		__asm__ volatile("" : "+r"(x));
}

void dawdle(void)
{
	struct timespec pause = {0, whim(100) * MICROSECOND};
	switch (whim(8)) {
	case 0:
		MUST(UNINTERRUPTED(nanosleep(&pause, &pause)) == 0);
		break;
	case 1:
	case 2:
		sched_yield();
		break;
	case 3:
		compute_for(pause.tv_nsec / 8);
		break;
	}
}

static void keep_errno(void)
{
	errno = 1000 + self->id;
	sched_yield();
	compute_for(choose(2000));
	MUST(errno == 1000 + self->id);
}

static void sleep_fully(void)
{
	long length = choose(600) * MICROSECOND;
	struct timespec left = {0, length};
	double began = now_ns();
	MUST(UNINTERRUPTED(nanosleep(&left, &left)) == 0);
	MUST(now_ns() - began >= length - MICROSECOND); /* a double rounds a long uptime */
}

/* The results depend on the thread's rounding mode, and live in registers meanwhile. */
static void calculate(void)
{
	double sum = 0;
	long double extended = 0;
	for (long i = 1, terms = choose(30000); i < terms; i++) {
		sum += 1.0 / i;
		extended += 1.0L / i;
		if (i % 4096 == 0)
			sched_yield();
	}
	record(sum * 0x1p59);
	record(extended * 0x1p59L);
}

/* With one worker, only preemption lets the partner get here. */
static void spin_for_partner(void)
{
	meet_partner();
	self->step->value++;
	while (self->step->value < 2)
		continue;
}

struct node {
	uint64_t random, result;
	int depth;
	bool destroyed;
};

static pthread_key_t node_key;
static __thread int fresh = 7, zeroed;

static void destroy_node(void *node)
{
	((struct node *)node)->destroyed = true;
}

static __attribute__((constructor)) void make_key(void)
{
	MUST(pthread_key_create(&node_key, destroy_node) == 0);
}

static void *grow(void *argument);

static void grow_children(struct node *node)
{
	struct node children[3];
	pthread_t threads[3];
	int count = node->depth < 3 ? next_random(&node->random) % (4 - node->depth) : 0;
	for (int i = 0; i < count; i++) {
		pthread_attr_t attributes;
		pthread_attr_init(&attributes);
		size_t size = (64UL << 10) << next_random(&node->random) % 8;
		MUST(pthread_attr_setstacksize(&attributes, size) == 0);
		children[i] = (struct node){next_random(&node->random), .depth = node->depth + 1};
		MUST(pthread_create(&threads[i], i ? &attributes : NULL, grow, &children[i]) == 0);
	}
	node->result = next_random(&node->random);
	while (count--) {
		join_expecting(threads[count], &children[count]);
		MUST(children[count].destroyed);
		node->result = node->result * 31 + children[count].result;
	}
}

static void *grow(void *argument)
{
	MUST(fresh++ == 7 && zeroed++ == 0 && !pthread_getspecific(node_key));
	pthread_setspecific(node_key, argument);
	grow_children(argument);
	MUST(fresh == 8 && pthread_getspecific(node_key) == argument);
	return argument;
}

uint64_t run_tree(uint64_t seed)
{
	struct node root = {.random = seed};
	grow_children(&root);
	return root.result;
}

static void tree(void)
{
	record(run_tree(self->plot));
}

static void *post_and_exit(void *semaphore)
{
	MUST(sem_post(semaphore) == 0);
	pthread_exit(semaphore);
}

static void detach(void)
{
	long count = 1 + choose(4);
	for (long i = 0; i < count; i++) {
		pthread_t thread;
		MUST(pthread_create(&thread, NULL, post_and_exit, &self->step->cues[0]) == 0);
		dawdle();
		MUST(pthread_detach(thread) == 0);
	}
	while (count--)
		await_cue();
}

static void join_partners_thread(void)
{
	struct step *step = self->step;
	if (self->role == 0) {
		pthread_t thread;
		MUST(pthread_create(&thread, NULL, post_and_exit, &step->cues[0]) == 0);
		step->value = thread;
		cue_partner();
		await_cue();
	} else {
		await_cue();
		dawdle();
		join_expecting(step->value, &step->cues[0]);
	}
}

static void rename_self(void)
{
	char name[16], seen[16];
	snprintf(name, sizeof name, "actor %d", (int)choose(100000));
	MUST(pthread_setname_np(pthread_self(), name) == 0);
	dawdle();
	MUST(pthread_getname_np(pthread_self(), seen, sizeof seen) == 0 && strcmp(name, seen) == 0);
}

const struct operation thread_operations[] = {
	{"errno", SOLO, 8, keep_errno},
	{"sleep", SOLO, 6, sleep_fully},
	{"calculate", SOLO, 6, calculate},
	{"spin", PAIR, 1, spin_for_partner},
	{"tree", SOLO, 6, tree},
	{"detach", SOLO, 4, detach},
	{"join", PAIR, 6, join_partners_thread},
	{"name", SOLO, 4, rename_self},
	{0},
};
