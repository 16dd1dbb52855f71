/* See trace_file.h, and trace_format.h for what is written. */
#include "preload/report/trace_file.h"

#include "preload/report/census.h"
#include "preload/report/trace_format.h"

static struct trace_header header = {
	.magic = TRACE_MAGIC,
	.version = TRACE_FORMAT_VERSION,
	.reasons = {WAIT_REASONS(AS_NAME)},
};

static size_t file_size;

struct flush {
	struct output *output;
	long error;
};

void trace_file_start(struct output *output)
{
	header.pid = process_id;
	header.start_ticks = ticks_now();
	header.ns_per_tick = ticks_scale.ns_per_tick;
	file_size = sizeof(header);
	if (!trace_start())
		output_complain(output, -ENOMEM);
}

static void append(const struct trace_entry *entries, size_t count, void *state)
{
	struct flush *flush = state;
	size_t size = count * sizeof(*entries);

	if (flush->error)
		return;
	file_size += size;
	flush->error =
		file_size > TRACE_FILE_LIMIT ? -EFBIG : output_append(flush->output, entries, size);
}

bool trace_file_flush(struct output *output)
{
	struct flush flush = {output, 0};
	size_t size_before = file_size;

	if (!trace_enabled)
		return false;
	if (output->file < 0)
		flush.error = output_replace(output, &header, sizeof(header));
	if (flush.error == -EBUSY)
		return false;
	trace_drain(append, &flush);
	if (file_size != size_before) {
		struct trace_entry rate = {.ticks = ticks_now(),
					   .event = TRACE_RATE,
					   .value = ticks_scale.ns_per_tick};

		append(&rate, 1, &flush);
	}
	if (flush.error) {
		trace_enabled = false;
		output_complain(output, flush.error);
	}
	return file_size != size_before;
}
