/*
 * What each way of reading the time costs. Run it preloaded: without the library, mnthread.h falls
 * back to libc. Rounds are interleaved, so that a change in the machine's speed hits all alike.
 *
 * usage: clocks [CALLS]
 */
#include <pthread.h>
#include <sys/time.h>

#include "preload/mnthread.h"
#include "tests/bench/bench.h"
/* For tsc_features(), which the library does not export. */
#include "x86/tsc.c" // NOLINT(bugprone-suspicious-include)

#define ROUNDS 11
#define DEFAULT_CALLS 1000000

static volatile uint64_t sink;

static inline uint64_t sum(struct mnthread_time now)
{
	return now.wall_ns + now.monotonic_ns;
}

static inline uint64_t microseconds(void)
{
	struct timeval now;

	gettimeofday(&now, NULL);
	return now.tv_usec;
}

#define READS(READ) \
	READ(two_calls, sum(mnthread_libc_time(CLOCK_REALTIME, CLOCK_MONOTONIC))) \
	READ(merged, sum(mnthread_now())) \
	READ(two_coarse_calls, \
	     sum(mnthread_libc_time(CLOCK_REALTIME_COARSE, CLOCK_MONOTONIC_COARSE))) \
	READ(merged_coarse, sum(mnthread_now_coarse())) \
	READ(monotonic, mnthread_libc_ns(CLOCK_MONOTONIC)) \
	READ(monotonic_coarse, mnthread_libc_ns(CLOCK_MONOTONIC_COARSE)) \
	READ(gettimeofday, microseconds()) \
	READ(time, time(NULL)) \
	READ(cputicks, mnthread_cputicks()) \
	READ(rdtsc, tsc_read()) \
	READ(lfence_rdtsc, tsc_read_ordered(TSC_LFENCE)) \
	READ(mfence_rdtsc, tsc_read_ordered(TSC_MFENCE)) \
	READ(rdtscp, tsc_read_ordered(TSC_RDTSCP))

#define DEFINE_LOOP(name, expression) \
	static void loop_##name(long calls) \
	{ \
		for (long i = 0; i < calls; i++) \
			sink = (expression); \
	}
#define INDEX(name, expression) READ_##name,
#define ROW(name, expression) {#name, loop_##name, {0}},

READS(DEFINE_LOOP)

enum { READS(INDEX) READ_COUNT };

static struct {
	const char *name;
	void (*loop)(long calls);
	double ns[ROUNDS];
} reads[] = {READS(ROW)};

static int compare(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static void *nothing(void *argument)
{
	return argument;
}

int main(int argc, char **argv)
{
	long calls = argc > 1 ? positive_argument(argv[1]) : DEFAULT_CALLS;
	int count = tsc_features().has_rdtscp ? READ_COUNT : READ_rdtscp;
	pthread_t thread;

	/* MNTHREAD_CLOCK takes effect with the first thread. */
	MUST(pthread_create(&thread, NULL, nothing, NULL) == 0);
	MUST(pthread_join(thread, NULL) == 0);

	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < count; i++) {
			int64_t start = mnthread_libc_ns(CLOCK_MONOTONIC_RAW);

			reads[i].loop(calls);
			reads[i].ns[round] =
				(double)(mnthread_libc_ns(CLOCK_MONOTONIC_RAW) - start) / calls;
		}
	}

	printf("M:N is %s; ns per read, over %d rounds of %ld\n%-18s %8s %8s %8s\n",
	       mnthread_active() ? "active" : "not active", ROUNDS, calls, "read", "median",
	       "least", "most");
	for (int i = 0; i < count; i++) {
		double *ns = reads[i].ns;

		qsort(ns, ROUNDS, sizeof *ns, compare);
		printf("%-18s %8.2f %8.2f %8.2f\n", reads[i].name, ns[ROUNDS / 2], ns[0],
		       ns[ROUNDS - 1]);
	}
	printf("merged saves %.0f%% of two_calls\n",
	       100 * (1 -
		      reads[READ_merged].ns[ROUNDS / 2] / reads[READ_two_calls].ns[ROUNDS / 2]));
	return 0;
}
