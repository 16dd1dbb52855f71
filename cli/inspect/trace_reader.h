/* Reads the file that MNTHREAD_TRACE names. preload/report/trace_format.h has the format. */
#ifndef MN_CLI_INSPECT_TRACE_READER_H
#define MN_CLI_INSPECT_TRACE_READER_H

#include "cli/common/problem.h"
#include "preload/report/trace_format.h"

struct recording {
	struct trace_header header; /* its reasons are plain words; its rate is the latest */
	GArray *entries;      /* valid ones, sorted by time; NULL if this is no trace at all */
	uint64_t events_lost; /* set by recording_keep() */
};

/* On failure, the recording still holds what came before the damage. The caller frees `entries`. */
bool recording_parse(struct recording *recording, const char *bytes, size_t size, GError **error);

/* Nanoseconds since recording began. */
int64_t recording_ns(const struct recording *recording, const struct trace_entry *entry);
/* Drops what lies outside a span of such times, but for the names that threads had by then. */
void recording_keep(struct recording *recording, int64_t from, int64_t to);

#endif
