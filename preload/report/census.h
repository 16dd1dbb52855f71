/*
 * The census: one pass over the scheduler's structures, for the stats file and the command alike.
 *
 * It takes no lock and stops nothing, so figures taken at slightly different moments may disagree
 * by a few. It reads through a view, which lets the same code count another process.
 */
#ifndef MN_PRELOAD_REPORT_CENSUS_H
#define MN_PRELOAD_REPORT_CENSUS_H

#include "core/text.h"
#include "preload/report/layout.h"

enum { STATS_FORMAT_VERSION = 1, CENSUS_WORKERS = 1024, CENSUS_REASON_SIZE = 256 };
enum { STATS_TEXT_SIZE = (16 << 10) + CENSUS_WORKERS * 256 };

#define THREAD_STATES(X) \
	X(RUNNING, "running") \
	X(IN_SYSCALL, "syscall") \
	X(RUNNABLE, "runnable") \
	X(PREEMPTED, "preempted") \
	X(WAITING, "waiting")

#define AS_THREAD_STATE(id, name) STATE_##id,
#define AS_NAME(id, name) name,
enum thread_state { THREAD_STATES(AS_THREAD_STATE) };

/* The histogram of run-queue delays: a key is DELAY_KEY and the name of an upper bound. */
#define DELAY_KEY "run_queue_delay_le_"
static const struct {
	const char *name;
	uint64_t ns;
} delay_bounds[] = {
	{"1us", MICROSECOND},
	{"10us", 10 * MICROSECOND},
	{"100us", 100 * MICROSECOND},
	{"1ms", MILLISECOND},
	{"10ms", 10 * MILLISECOND},
	{"100ms", 100 * MILLISECOND},
	{"1s", SECOND},
	{"inf", NEVER},
};

struct view {
	const struct layout *layout;
	/* The bytes at an address of the process, valid until the next call, or NULL. */
	const void *(*at)(struct view *view, const void *address, size_t size);
};

struct worker_census {
	int32_t tid, thread; /* thread is 0 if it runs none */
	enum worker_role role;
	bool in_syscall;
	uint64_t run_queue, switches, steals;
};

struct thread_census {
	uint64_t live, on_cpu, runnable, pinned;
	uint64_t waiting[WAIT_REASON_COUNT], pins[PIN_CAUSE_COUNT];
};

struct census {
	int pid;
	bool active;
	char inactive_reason[CENSUS_REASON_SIZE];
	struct ticks_scale ticks;
#define GAUGE(field, meaning) uint64_t field;
#include "preload/report/gauges.def"
#undef GAUGE
	uint64_t counters[COUNTER_COUNT];
	uint64_t delays[DELAY_BUCKETS];
	struct thread_census threads;
	uint32_t workers_listed;
	struct worker_census worker[CENSUS_WORKERS];
};

typedef void thread_visitor(const struct thread *thread, const void *address, void *state);

/* Each of these returns false if the view failed. */
bool census_visit_threads(struct view *view, thread_visitor *visit, void *state);
/* The part whose cost grows with the number of threads. */
bool census_count_threads(struct view *view, struct thread_census *threads);
bool census_take(struct view *view, const struct thread_census *threads, struct census *census);

/* Only its worker tells whether a thread that is STATE_RUNNING by this is in a syscall. */
enum thread_state census_thread_state(const struct thread *thread);
/* The middle of a bucket of `delays`. */
uint64_t census_delay_ns(struct census *census, unsigned bucket);
const char *census_role_name(enum worker_role role);

/* The contents of the stats file, which fit in STATS_TEXT_SIZE. */
void stats_text(struct text *text, struct census *census);

#endif
