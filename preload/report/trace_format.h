/*
 * The trace file: a header, then the records of core/trace.h until the end, all little-endian.
 * Each worker's records are in order; different workers' come in batches, to be sorted by time.
 */
#ifndef MN_PRELOAD_REPORT_TRACE_FORMAT_H
#define MN_PRELOAD_REPORT_TRACE_FORMAT_H

#include "core/trace.h"

#define TRACE_MAGIC \
	{ \
		'M', 'N', 'T', 'R', 'A', 'C', 'E', '\n' \
	}

enum { TRACE_FORMAT_VERSION = 1, TRACE_REASONS = 32, TRACE_FILE_LIMIT = 256 << 20 };

struct trace_header {
	char magic[8];
	uint32_t version;
	int32_t pid;
	uint64_t start_ticks;
	uint64_t ns_per_tick; /* fixed point, as in vdso/ticks.h */
	char reasons[TRACE_REASONS][16];
};

_Static_assert(sizeof(struct trace_header) == 544 && sizeof(struct trace_entry) == 32, "format 1");

#endif
