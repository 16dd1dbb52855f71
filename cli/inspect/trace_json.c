/*
 * See trace_json.h. There are two groups of tracks. A worker's track shows which thread it ran. A
 * thread's shows whether it was running, runnable or waiting, and why; arrows lead from each waker
 * to the run that it caused.
 *
 * A trace has millions of events, so they are printed as they come, and only names, which may hold
 * anything, go through Jansson. Events may be missing: a span ends with whatever follows it.
 */
#include "cli/inspect/trace_json.h"

#include "cli/common/text.h"
#include "cli/inspect/words.h"

enum group { WORKERS = 1, THREADS };
enum phase { UNKNOWN, RUNNING, RUNNABLE, PARKED };

struct thread_track {
	int32_t id;
	char *label; /* a JSON string */
	enum phase phase;
	const struct trace_entry *began;    /* the entry that started the phase */
	const struct trace_entry *woken_by; /* a wake that came before the thread had stopped */
	int64_t began_ns;
};

struct writer {
	const struct recording *recording;
	FILE *out;
	GHashTable *threads; /* by id */
	GHashTable *workers; /* by id, to the thread_track that it runs, or NULL */
	uint64_t arrows;
};

/* Leaves the object open. Times are microseconds. */
static void open_event(struct writer *writer, const char *type, enum group group, int32_t track,
		       int64_t ns)
{
	fprintf(writer->out, ",\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%ld.%03ld", type,
		group, track, ns / 1000, ns % 1000);
}

static void open_span(struct writer *writer, enum group group, int32_t track, int64_t from,
		      int64_t to)
{
	open_event(writer, "X", group, track, from);
	fprintf(writer->out, ",\"dur\":%ld.%03ld", (to - from) / 1000, (to - from) % 1000);
}

static void set_label(struct thread_track *thread, const char *name_field)
{
	g_autofree char *name = name_from_field(name_field);
	g_autoptr(json_t) label = text_to_json(*name ? name : "thread");

	g_free(thread->label);
	thread->label = json_dumps(label, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

static struct thread_track *thread_track(struct writer *writer, int32_t id)
{
	struct thread_track *thread = g_hash_table_lookup(writer->threads, GINT_TO_POINTER(id));

	if (!thread) {
		thread = g_new0(struct thread_track, 1);
		thread->id = id;
		set_label(thread, "");
		g_hash_table_insert(writer->threads, GINT_TO_POINTER(id), thread);
	}
	return thread;
}

static void free_thread_track(void *thread)
{
	g_free(((struct thread_track *)thread)->label);
	g_free(thread);
}

static void write_run(struct writer *writer, struct thread_track *thread,
		      const struct trace_entry *end, int64_t ns)
{
	static const char *const causes[] = {"wait",	"yield",   "budget",
					     "preempt", "migrate", "exit"};
	const char *cause = end && end->event == TRACE_STOP ? causes[end->cause] : "unknown";
	int32_t worker = thread->began->worker;

	open_span(writer, WORKERS, worker, thread->began_ns, ns);
	fprintf(writer->out, ",\"name\":%s,\"args\":{\"thread\":%d,\"ended_by\":\"%s\"}}",
		thread->label, thread->id, cause);
	open_span(writer, THREADS, thread->id, thread->began_ns, ns);
	fprintf(writer->out, ",\"name\":\"running\",\"args\":{\"worker\":%d}}", worker);
	g_hash_table_insert(writer->workers, GINT_TO_POINTER(worker), NULL);
}

static void write_wait(struct writer *writer, struct thread_track *thread,
		       const struct trace_entry *end, int64_t ns)
{
	const char *reason = writer->recording->header.reasons[thread->began->reason];
	uint64_t object = thread->began->value;
	const char *ending = "unknown";

	if (end && end->event == TRACE_WAKE)
		ending = end->value == TIMED_OUT     ? "deadline"
			 : end->value == INTERRUPTED ? "signal"
						     : "wake";
	open_span(writer, THREADS, thread->id, thread->began_ns, ns);
	fprintf(writer->out, ",\"name\":\"wait %s\",\"args\":{\"ended_by\":\"%s\"", reason, ending);
	if (end && end->event == TRACE_WAKE && end->actor)
		fprintf(writer->out, ",\"woken_by\":%d", end->actor);
	if (g_str_has_suffix(reason, "futex"))
		fprintf(writer->out, ",\"address\":\"0x%lx\"", object);
	else if (!g_str_equal(reason, "sleep") && !g_str_equal(reason, "signal"))
		fprintf(writer->out, ",\"descriptor\":%d", (int)object);
	fputs("}}", writer->out);
}

/* Writes the thread's current span, and starts the next. `entry` is NULL at the end of the trace.
 */
static void change_phase(struct writer *writer, struct thread_track *thread, enum phase phase,
			 const struct trace_entry *entry, int64_t ns)
{
	if (thread->phase == RUNNING) {
		write_run(writer, thread, entry, ns);
	} else if (thread->phase == PARKED) {
		write_wait(writer, thread, entry, ns);
	} else if (thread->phase == RUNNABLE) {
		open_span(writer, THREADS, thread->id, thread->began_ns, ns);
		fputs(",\"name\":\"runnable\"}", writer->out);
	}
	thread->phase = phase;
	thread->began = entry;
	thread->began_ns = ns;
}

static void write_arrow(struct writer *writer, const struct trace_entry *cause, int32_t thread,
			int64_t ns)
{
	const char *name = cause->event == TRACE_CREATE ? "create" : "wake";

	writer->arrows++;
	open_event(writer, "s", THREADS, cause->actor, recording_ns(writer->recording, cause));
	fprintf(writer->out, ",\"cat\":\"wake\",\"name\":\"%s\",\"id\":%lu}", name, writer->arrows);
	open_event(writer, "f", THREADS, thread, ns + 1); /* inside the run, not on its edge */
	fprintf(writer->out, ",\"cat\":\"wake\",\"name\":\"%s\",\"id\":%lu,\"bp\":\"e\"}", name,
		writer->arrows);
}

static struct thread_track *running_on(struct writer *writer, const struct trace_entry *entry)
{
	return g_hash_table_lookup(writer->workers, GINT_TO_POINTER(entry->worker));
}

static void on_run(struct writer *writer, const struct trace_entry *entry, int64_t ns)
{
	struct thread_track *thread = thread_track(writer, entry->thread);
	struct thread_track *previous = running_on(writer, entry);
	const struct trace_entry *cause = thread->phase == RUNNABLE ? thread->began : NULL;

	if (previous)
		change_phase(writer, previous, UNKNOWN, entry, ns);
	change_phase(writer, thread, RUNNING, entry, ns);
	thread->woken_by = NULL;
	g_hash_table_insert(writer->workers, GINT_TO_POINTER(entry->worker), thread);
	if (cause && cause->event != TRACE_STOP && cause->actor && cause->actor != thread->id)
		write_arrow(writer, cause, thread->id, ns);
}

static void on_stop(struct writer *writer, const struct trace_entry *entry, int64_t ns)
{
	struct thread_track *thread = thread_track(writer, entry->thread);
	enum phase next = entry->cause == CAUSE_PARK   ? PARKED
			  : entry->cause == CAUSE_EXIT ? UNKNOWN
						       : RUNNABLE;

	if (thread->phase == RUNNING && thread->began->worker != entry->worker)
		return;
	change_phase(writer, thread, next, entry, ns);
	if (next == PARKED && thread->woken_by)
		change_phase(writer, thread, RUNNABLE, thread->woken_by, ns);
	thread->woken_by = NULL;
}

static void on_wake(struct writer *writer, const struct trace_entry *entry, int64_t ns)
{
	struct thread_track *thread = thread_track(writer, entry->thread);

	if (thread->phase == RUNNING)
		thread->woken_by = entry;
	else
		change_phase(writer, thread, RUNNABLE, entry, ns);
}

static void write_mark(struct writer *writer, const struct trace_entry *entry, int64_t ns)
{
	struct thread_track *running = running_on(writer, entry);

	/* What the worker did during a gap is not known, so its span ends where it began. */
	if (entry->event == TRACE_LOST && running)
		change_phase(writer, running, UNKNOWN, entry, running->began_ns);
	open_event(writer, "i", WORKERS, entry->worker, ns);
	if (entry->event == TRACE_HANDOFF)
		fprintf(writer->out,
			",\"name\":\"hand-off\",\"args\":{\"thread\":%d,\"syscall\":\"%s\"}}",
			entry->thread, syscall_name((long)entry->value).text);
	else
		fprintf(writer->out, ",\"name\":\"%s\",\"args\":{\"count\":%lu}}",
			entry->event == TRACE_STEAL ? "steal" : "events lost", entry->value);
	if (!running)
		g_hash_table_insert(writer->workers, GINT_TO_POINTER(entry->worker), NULL);
}

static void write_entry(struct writer *writer, const struct trace_entry *entry, int64_t ns)
{
	if (entry->event == TRACE_NAME)
		set_label(thread_track(writer, entry->thread), entry->name);
	else if (entry->event == TRACE_RUN)
		on_run(writer, entry, ns);
	else if (entry->event == TRACE_STOP)
		on_stop(writer, entry, ns);
	else if (entry->event == TRACE_WAKE || entry->event == TRACE_CREATE)
		on_wake(writer, entry, ns);
	else
		write_mark(writer, entry, ns);
}

static void name_track(struct writer *writer, const char *kind, enum group group, int32_t track,
		       const char *label)
{
	open_event(writer, "M", group, track, 0);
	fprintf(writer->out, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", kind, label);
}

void trace_write_json(const struct recording *recording, FILE *out)
{
	g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread_track);
	g_autoptr(GHashTable) workers = g_hash_table_new(NULL, NULL);
	struct writer writer = {recording, out, threads, workers, 0};
	GHashTableIter each;
	void *id, *thread;
	int64_t ns = 0;

	fprintf(out,
		"{\"displayTimeUnit\":\"ns\",\"otherData\":{\"format_version\":%d,\"pid\":%d,"
		"\"events_lost\":%lu},\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%d,\"tid\":0,"
		"\"name\":\"process_name\",\"args\":{\"name\":\"workers\"}}",
		TRACE_FORMAT_VERSION, recording->header.pid, recording->events_lost, WORKERS);
	name_track(&writer, "process", THREADS, 0, "\"threads\"");
	for (guint i = 0; i < recording->entries->len; i++) {
		const struct trace_entry *entry =
			&g_array_index(recording->entries, struct trace_entry, i);

		ns = recording_ns(recording, entry);
		write_entry(&writer, entry, ns);
	}
	for (g_hash_table_iter_init(&each, threads); g_hash_table_iter_next(&each, &id, &thread);) {
		change_phase(&writer, thread, UNKNOWN, NULL, ns);
		name_track(&writer, "thread", THREADS, GPOINTER_TO_INT(id),
			   ((struct thread_track *)thread)->label);
	}
	for (g_hash_table_iter_init(&each, workers); g_hash_table_iter_next(&each, &id, NULL);)
		name_track(&writer, "thread", WORKERS, GPOINTER_TO_INT(id), "\"worker\"");
	fputs("\n]}\n", out);
}
