/* See trace_reader.h. */
#include "cli/inspect/trace_reader.h"

#include "vdso/ticks.h"

static bool parse_header(struct trace_header *header, const char *bytes, size_t size,
			 GError **error)
{
	*header = (struct trace_header){0};
	if (size)
		memcpy(header, bytes, MIN(size, sizeof(*header)));
	if (memcmp(header->magic, (char[])TRACE_MAGIC, sizeof(header->magic)) != 0)
		return problem(error, "not a trace; MNTHREAD_TRACE=PATH records one");
	if (header->version > TRACE_FORMAT_VERSION)
		return problem(error,
			       "trace format %u is newer than this command, which reads format %d; "
			       "use the mnthread that came with the library",
			       header->version, TRACE_FORMAT_VERSION);
	if (size < sizeof(*header) || !header->version || !header->ns_per_tick)
		return problem(error, "damaged trace: its header is cut short or wrong");
	if (size > TRACE_FILE_LIMIT)
		return problem(error, "damaged trace: it is larger than %d MiB",
			       TRACE_FILE_LIMIT >> 20);
	for (int i = 0; i < TRACE_REASONS; i++) {
		const char *name = header->reasons[i];

		if (!memchr(name, 0, sizeof(*header->reasons)) ||
		    name[strspn(name, G_CSET_a_2_z "_")])
			return problem(error, "damaged trace: its header names no wait reasons");
	}
	return true;
}

static bool is_valid(const struct trace_header *header, const struct trace_entry *entry)
{
	switch (entry->event) {
	case TRACE_STOP:
		if (entry->cause > CAUSE_EXIT || entry->reason >= TRACE_REASONS ||
		    !header->reasons[entry->reason][0])
			return false;
		return entry->worker && entry->thread >= 0;
	case TRACE_CREATE:
	case TRACE_RUN:
	case TRACE_WAKE:
	case TRACE_STEAL:
	case TRACE_HANDOFF:
	case TRACE_NAME:
		return entry->worker && entry->thread >= 0;
	case TRACE_RATE:
	case TRACE_LOST:
		return entry->value;
	default:
		return false;
	}
}

static int earlier_first(const void *left, const void *right)
{
	const struct trace_entry *a = left, *b = right;

	return (a->ticks > b->ticks) - (a->ticks < b->ticks);
}

bool recording_parse(struct recording *recording, const char *bytes, size_t size, GError **error)
{
	struct trace_entry entry;
	size_t at = sizeof(recording->header);

	*recording = (struct recording){0};
	if (!parse_header(&recording->header, bytes, size, error))
		return false;
	recording->entries = g_array_sized_new(FALSE, FALSE, sizeof(entry), size / sizeof(entry));
	for (; size - at >= sizeof(entry); at += sizeof(entry)) {
		memcpy(&entry, bytes + at, sizeof(entry));
		if (!is_valid(&recording->header, &entry))
			break;
		if (entry.event == TRACE_RATE)
			recording->header.ns_per_tick = entry.value;
		else
			g_array_append_val(recording->entries, entry);
	}
	/* Stable, so a worker's entries of one instant keep their order. */
	g_array_sort(recording->entries, earlier_first);
	return at == size || problem(error, "damaged trace: the record at byte %zu is %s", at,
				     size - at < sizeof(entry) ? "cut short" : "not valid");
}

int64_t recording_ns(const struct recording *recording, const struct trace_entry *entry)
{
	_Atomic uint64_t rate = recording->header.ns_per_tick;
	uint64_t ticks = entry->ticks - MIN(entry->ticks, recording->header.start_ticks);
	uint64_t ns = ticks_rescale(ticks, &rate);

	return (int64_t)MIN(ns, (uint64_t)NEVER / 2);
}

void recording_keep(struct recording *recording, int64_t from, int64_t to)
{
	struct trace_entry *entries = (void *)recording->entries->data;
	guint kept = 0;

	recording->events_lost = 0;
	for (guint i = 0; i < recording->entries->len; i++) {
		int64_t ns = recording_ns(recording, &entries[i]);

		if (ns > to || (ns < from && entries[i].event != TRACE_NAME))
			continue;
		if (entries[i].event == TRACE_LOST)
			recording->events_lost += entries[i].value;
		entries[kept++] = entries[i];
	}
	g_array_set_size(recording->entries, kept);
}
