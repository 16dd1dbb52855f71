/* Runs one workload of the wide benchmark, or lists them all. See wide.h. */
#include "tests/bench/wide/wide.h"

#include <sys/resource.h>

enum { MILLISECOND = 1000000, SECOND = 1000000000, DEFAULT_WINDOW_MS = 80 };

static const long sizes[] = {2, 200, 10000, 20000};
static const struct workload *const subjects[] = {
	lock_workloads,	  wait_workloads,   timer_workloads,   socket_workloads,
	loop_workloads,	  file_workloads,   call_workloads,    signal_workloads,
	memory_workloads, thread_workloads, process_workloads, NULL};

const struct workload *workload;
long thread_count;
struct runner *runners;

static pthread_barrier_t ready, start, finish;
static long window_opens, window_closes;

static long coarse_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

bool running(struct runner *self)
{
	long now = coarse_now();
	if (now >= window_closes)
		return false;
	self->timed_laps += now >= window_opens && self->laps;
	self->laps++;
	return true;
}

void repeat(struct runner *self)
{
	void (*operation)(struct runner *) = (void (*)(struct runner *))workload->variant;
	long batch = workload->batch ?: 1;
	while (running(self))
		for (long i = 0; i < batch; i++)
			operation(self);
}

void *per_thread(size_t item_size)
{
	void *items;
	MUST(posix_memalign(&items, 64, item_size * thread_count) == 0);
	return memset(items, 0, item_size * thread_count);
}

static bool is_active(long id)
{
	return !workload->active || id < workload->active;
}

static void *run(void *argument)
{
	struct runner *self = argument;
	pthread_barrier_wait(&ready);
	if (is_active(self->id)) {
		pthread_barrier_wait(&start);
		workload->body(self);
	}
	pthread_barrier_wait(&finish);
	return NULL;
}

static double measure(long window)
{
	runners = per_thread(sizeof *runners);
	if (workload->prepare)
		workload->prepare();
	pthread_barrier_init(&ready, NULL, thread_count + 1);
	pthread_barrier_init(&start, NULL, (workload->active ?: thread_count) + 1);
	pthread_barrier_init(&finish, NULL, thread_count);
	for (long i = 0; i < thread_count; i++) {
		runners[i].id = i;
		MUST(pthread_create(&runners[i].thread, NULL, run, &runners[i]) == 0);
	}
	pthread_barrier_wait(&ready);

	/* The window is a whole number of the coarse clock's ticks, with its ends between ticks. */
	struct timespec tick;
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	long warm_up = 12L * MILLISECOND + thread_count * 12000;
	window = (window + thread_count * 6000 + tick.tv_nsec - 1) / tick.tv_nsec * tick.tv_nsec;
	window_opens = coarse_now() + warm_up / tick.tv_nsec * tick.tv_nsec + tick.tv_nsec / 2;
	window_closes = window_opens + window;
	pthread_barrier_wait(&start);

	long laps = 0, timed_laps = 0;
	for (long i = 0; i < thread_count; i++) {
		MUST(pthread_join(runners[i].thread, NULL) == 0);
		laps += runners[i].laps;
		timed_laps += runners[i].timed_laps;
	}
	if (workload->verify)
		workload->verify(laps);
	if (!timed_laps) {
		/* A lap outlasted the window, so all that is known is the average of the whole run.
		 */
		MUST(laps > 0);
		window = coarse_now() - (window_opens - warm_up);
		timed_laps = laps;
	}
	return (double)window / (double)(timed_laps * (workload->batch ?: 1));
}

static void allow_descriptors(void)
{
	struct rlimit limit;
	MUST(getrlimit(RLIMIT_NOFILE, &limit) == 0);
	limit.rlim_cur = limit.rlim_max;
	MUST(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static void list(const struct workload *row)
{
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		if (row->sizes & 1U << i)
			printf("%s %ld\n", row->name, sizes[i]);
}

int main(int argc, char **argv)
{
	bool listing = argc == 2 && strcmp(argv[1], "--list") == 0;
	for (size_t i = 0; argc > 1 && subjects[i]; i++) {
		for (const struct workload *row = subjects[i]; row->name; row++) {
			if (listing)
				list(row);
			else if (strcasecmp(argv[1], row->name) == 0)
				workload = row;
		}
	}
	if (listing)
		return 0;
	thread_count = argc > 2 ? positive_argument(argv[2]) : sizes[0];
	long window_ms = argc > 3 ? positive_argument(argv[3]) : DEFAULT_WINDOW_MS;
	if (!workload || argc > 4 || thread_count % 2 || thread_count > 1000000 ||
	    window_ms > 3600000) {
		fputs("usage: wide WORKLOAD [THREADS [MILLISECONDS]]\n"
		      "       wide --list\n"
		      "THREADS is even, a million at most; MILLISECONDS is an hour at most.\n",
		      stderr);
		return 2;
	}
	allow_descriptors();
	double cost = workload->measure ? workload->measure() : measure(window_ms * MILLISECOND);
	printf("%s/%ld %.2f ns/operation\n", workload->name, thread_count, cost);
	return 0;
}
