/* See top_screen.h. A worker's load is the kernel's own account of its CPU time. */
#include "cli/inspect/top_screen.h"

#include "cli/common/proc.h"
#include "cli/inspect/words.h"

enum { BAR_COLUMNS = 20, SUMMARY_ROWS = 6, TABLE_OVERHEAD_ROWS = 2 };

struct sample {
	gint64 at_us;
	struct census census;
	struct roster roster;
	int64_t worker_cpu_ns[CENSUS_WORKERS];
};

struct span {
	struct sample *before, *after;
	double seconds;
};

struct sample *sample_take(struct target *target)
{
	struct sample *sample = g_new0(struct sample, 1);

	target_take_census(target, true);
	sample->census = target->census;
	sample->at_us = g_get_monotonic_time();
	for (uint32_t i = 0; i < sample->census.workers_listed; i++)
		sample->worker_cpu_ns[i] =
			target_worker_cpu_ns(target, sample->census.worker[i].tid);
	sample->roster = roster_take(target);
	return sample;
}

void sample_free(struct sample *sample)
{
	roster_free(&sample->roster);
	g_free(sample);
}

static struct word rate(const struct span *span, uint64_t before, uint64_t after)
{
	double value = (double)(after - MIN(before, after)) / span->seconds;
	struct word word;

	if (value >= 999500)
		g_snprintf(word.text, sizeof(word), "%.1fM", value / 1e6);
	else if (value >= 9999.5)
		g_snprintf(word.text, sizeof(word), "%.0fk", value / 1e3);
	else
		g_snprintf(word.text, sizeof(word), "%.0f", value);
	return word;
}

static struct word counter_rate(const struct span *span, enum counter counter)
{
	return rate(span, span->before->census.counters[counter],
		    span->after->census.counters[counter]);
}

static struct word delay_percentile(const struct span *span, double share)
{
	const uint64_t *before = span->before->census.delays, *after = span->after->census.delays;
	uint64_t total = 0, so_far = 0;

	for (unsigned i = 0; i < DELAY_BUCKETS; i++)
		total += after[i] - before[i];
	for (unsigned i = 0; i < DELAY_BUCKETS && total; i++) {
		so_far += after[i] - before[i];
		if ((double)so_far >= share * (double)total)
			return duration((int64_t)census_delay_ns(&span->after->census, i));
	}
	return (struct word){"-"};
}

static void add_summary(GString *out, struct target *target, const struct span *span)
{
	static const char *const reasons[] = {WAIT_REASONS(AS_NAME)};
	const struct census *now = &span->after->census;

	g_string_append_printf(out, "%s (%d): %lu threads on %lu workers, %lu kernel threads\n",
			       target->name, target->pid, now->threads_live, now->workers,
			       now->kernel_threads);
	g_string_append_printf(
		out,
		"Threads:  %lu running, %lu in syscall, %lu runnable, %lu waiting, %lu pinned\n",
		now->threads_running, now->threads_in_syscall, now->threads_runnable,
		now->threads_waiting, now->threads_pinned);
	g_string_append(out, "Waiting: ");
	for (int i = 0, listed = 0; i < WAIT_REASON_COUNT; i++)
		if (now->threads.waiting[i])
			g_string_append_printf(out, "%s %lu %s", listed++ ? "," : "",
					       now->threads.waiting[i], reasons[i]);
	g_string_append_printf(
		out, "\nRates/s:  %s switches, %s preemptions, %s steals, %s hand-offs\n",
		rate(span, span->before->census.switches_total, now->switches_total).text,
		counter_rate(span, COUNT_SWITCHES_PREEMPT).text,
		counter_rate(span, COUNT_STEALS).text, counter_rate(span, COUNT_HANDOFFS).text);
	g_string_append_printf(
		out, "          %s new threads, %s futex waits, %s polls, %s traps\n",
		counter_rate(span, COUNT_THREADS_CREATED).text,
		counter_rate(span, COUNT_FUTEX_WAITS).text, counter_rate(span, COUNT_POLLS).text,
		counter_rate(span, COUNT_CALLS_TRAPPED).text);
	g_string_append_printf(out, "Run-queue delay:  median %s, p90 %s, p99 %s, longest %s\n",
			       delay_percentile(span, 0.5).text, delay_percentile(span, 0.9).text,
			       delay_percentile(span, 0.99).text, delay_percentile(span, 1).text);
}

/* A row of either table, which are both sorted by CPU time. */
struct row {
	int64_t cpu_ns;
	char *name;
	guint threads, ready;
	struct worker_census *worker, worker_before;
};

static void clear_row(void *row)
{
	g_free(((struct row *)row)->name);
}

static int busier_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return a->cpu_ns != b->cpu_ns ? (a->cpu_ns < b->cpu_ns ? 1 : -1)
				      : (int)b->threads - (int)a->threads;
}

static double percent(const struct span *span, const struct row *row)
{
	return (double)row->cpu_ns / SECOND / span->seconds * 100;
}

static GArray *worker_rows(const struct span *span)
{
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct row));
	struct census *before = &span->before->census, *after = &span->after->census;

	for (uint32_t i = after->workers_listed; i-- > 0;) {
		struct row row = {.cpu_ns = span->after->worker_cpu_ns[i],
				  .worker = &after->worker[i],
				  .worker_before = after->worker[i]};

		for (uint32_t j = 0; j < before->workers_listed; j++) {
			if (before->worker[j].tid != row.worker->tid)
				continue;
			row.cpu_ns = MAX(row.cpu_ns - span->before->worker_cpu_ns[j], 0);
			row.worker_before = before->worker[j];
		}
		g_array_append_val(rows, row);
	}
	g_array_sort(rows, busier_first);
	return rows;
}

static void add_worker(GString *out, const struct span *span, const struct row *row)
{
	static const char bar[BAR_COLUMNS + 1] = "||||||||||||||||||||";
	const struct worker_census *worker = row->worker;
	const struct member *thread = roster_find(&span->after->roster, worker->thread);
	g_autofree char *name = thread ? member_name(thread) : NULL;
	double load = MIN(percent(span, row), 100);

	g_string_append_printf(out, "%7d %-7s [%-*.*s] %3.0f%% %8s %5lu  %s%s\n", worker->tid,
			       census_role_name(worker->role), BAR_COLUMNS,
			       (int)(load / 100 * (BAR_COLUMNS + 0.5)), bar, load,
			       rate(span, row->worker_before.switches, worker->switches).text,
			       worker->run_queue, name ? name : "",
			       name && worker->in_syscall ? " (syscall)" : "");
}

static GArray *name_rows(const struct span *span)
{
	GArray *rows = g_array_new(FALSE, TRUE, sizeof(struct row));
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);

	g_array_set_clear_func(rows, clear_row);
	for (guint i = 0; i < span->after->roster.members->len; i++) {
		const struct member *now = roster_at(&span->after->roster, i);
		const struct member *then = roster_find(&span->before->roster, now->record.tid);
		g_autofree char *name = member_name(now);
		guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));

		if (!place) {
			struct row first = {.name = g_steal_pointer(&name)};

			place = g_array_append_val(rows, first)->len;
			g_hash_table_insert(places, first.name, GUINT_TO_POINTER(place));
		}
		struct row *row = &g_array_index(rows, struct row, place - 1);

		row->cpu_ns += MAX(now->cpu_ns - (then ? then->cpu_ns : 0), 0);
		row->threads++;
		row->ready += now->state != STATE_WAITING && now->state != STATE_IN_SYSCALL;
	}
	g_array_sort(rows, busier_first);
	return rows;
}

static void add_name(GString *out, const struct span *span, const struct row *row)
{
	g_string_append_printf(out, "%6.1f%% %7u %8u  %s\n", percent(span, row), row->threads,
			       row->ready, row->name);
}

char **top_screen(struct target *target, struct sample *before, struct sample *after, int rows)
{
	struct span span = {before, after, (double)MAX(after->at_us - before->at_us, 1) / 1e6};
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(GArray) workers = worker_rows(&span);
	g_autoptr(GArray) names = name_rows(&span);
	int room = MAX(rows - SUMMARY_ROWS - 2 * TABLE_OVERHEAD_ROWS, 2);
	int workers_shown = MIN((int)workers->len, MAX(room / 2, room - (int)names->len));

	add_summary(out, target, &span);
	g_string_append_printf(out, "\n%c%7s %-7s %-27s %8s %5s  %s\n", HEADING_MARK, "WORKER",
			       "ROLE", "LOAD", "SWITCH/S", "QUEUE", "RUNNING");
	for (int i = 0; i < workers_shown; i++)
		add_worker(out, &span, &g_array_index(workers, struct row, i));
	g_string_append_printf(out, "\n%c%7s %7s %8s  %s\n", HEADING_MARK, "CPU", "THREADS",
			       "WANT CPU", "NAME");
	for (int i = 0; i < MIN((int)names->len, room - workers_shown); i++)
		add_name(out, &span, &g_array_index(names, struct row, i));
	g_string_truncate(out, out->len - 1);
	return g_strsplit(out->str, "\n", 0);
}
