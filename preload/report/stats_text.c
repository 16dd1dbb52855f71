/* A census as the `key value` lines of the stats file. docs/observing.md lists the keys. */
#include "preload/report/census.h"

static void add_line(struct text *text, const char *prefix, const char *key, uint64_t value)
{
	text_add(text, prefix);
	text_add(text, key);
	text_add(text, " ");
	text_add_number(text, value);
	text_add(text, "\n");
}

static void add_text_line(struct text *text, const char *prefix, const char *key, const char *value)
{
	const char *parts[] = {prefix, key, " ", value, "\n"};

	for (size_t i = 0; i < LENGTH(parts); i++)
		text_add(text, parts[i]);
}

static void add_delays(struct text *text, struct census *census)
{
	uint64_t so_far = 0;
	unsigned bucket = 0;

	for (size_t i = 0; i < LENGTH(delay_bounds); i++) {
		while (bucket < DELAY_BUCKETS &&
		       census_delay_ns(census, bucket) <= delay_bounds[i].ns)
			so_far += census->delays[bucket++];
		add_line(text, DELAY_KEY, delay_bounds[i].name, so_far);
	}
}

static void add_worker(struct text *text, const struct worker_census *worker)
{
	char prefix[32];
	struct text key = TEXT_IN(prefix);

	text_add(&key, "worker_");
	text_add_number(&key, worker->tid);
	text_add(&key, "_");
	add_text_line(text, prefix, "role", census_role_name(worker->role));
	if (worker->role != WORKER_POOL && worker->role != WORKER_HOME)
		return;
	add_line(text, prefix, "thread", worker->thread);
	add_line(text, prefix, "in_syscall", worker->in_syscall);
	add_line(text, prefix, "run_queue", worker->run_queue);
	add_line(text, prefix, "switches_total", worker->switches);
	add_line(text, prefix, "steals_total", worker->steals);
}

void stats_text(struct text *text, struct census *census)
{
	static const char *const reasons[] = {WAIT_REASONS(AS_NAME)};
	static const char *const causes[] = {PIN_CAUSES(AS_NAME)};

	add_line(text, "", "format_version", STATS_FORMAT_VERSION);
	add_line(text, "", "pid", census->pid);
	add_line(text, "", "active", census->active);
	if (!census->active) {
		add_text_line(text, "", "inactive_reason", census->inactive_reason);
		return;
	}
#define GAUGE(field, meaning) add_line(text, "", #field, census->field);
#include "preload/report/gauges.def"
#define COUNTER(id, key, meaning) add_line(text, "", key, census->counters[COUNT_##id]);
#include "core/counters.def"
	for (size_t i = 0; i < LENGTH(reasons); i++)
		add_line(text, "threads_waiting_", reasons[i], census->threads.waiting[i]);
	for (size_t i = 0; i < LENGTH(causes); i++)
		add_line(text, "threads_pinned_", causes[i], census->threads.pins[i]);
	add_delays(text, census);
	for (uint32_t i = census->workers_listed; i-- > 0;)
		add_worker(text, &census->worker[i]);
}
