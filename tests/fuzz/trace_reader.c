/*
 * Fuzzes the reader of traces, and checks that whatever it accepts becomes valid JSON. Each input
 * is tried as it is, and behind a valid header.
 *
 * Build: clang -fsanitize=fuzzer,address -D_GNU_SOURCE -I. -Ibuild tests/fuzz/trace_reader.c
 *   cli/inspect/trace_reader.c cli/inspect/trace_json.c cli/inspect/words.c cli/common/text.c
 *   cli/common/arguments.c $(pkg-config --cflags --libs glib-2.0 jansson)
 */
#include "cli/common/text.h"
#include "cli/inspect/trace_json.h"

static void convert(const char *bytes, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	struct recording recording;
	size_t length;

	g_assert(recording_parse(&recording, bytes, size, &error) == !error);
	if (!recording.entries)
		return;
	FILE *out = open_memstream(&text, &length);

	recording_keep(&recording, 0, NEVER);
	trace_write_json(&recording, out);
	fclose(out);
	g_array_unref(recording.entries);
	g_autoptr(json_t) parsed = json_loadb(text, length, JSON_DECODE_INT_AS_REAL, NULL);

	g_assert(parsed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct trace_header header = {
		.magic = TRACE_MAGIC,
		.version = TRACE_FORMAT_VERSION,
		.ns_per_tick = UINT32_MAX,
		.reasons = {"futex", "read", "sleep"},
	};
	g_autoptr(GString) file = g_string_new_len((const char *)&header, sizeof(header));

	convert((const char *)data, size);
	g_string_append_len(file, (const char *)data, (gssize)size);
	convert(file->str, file->len);
	return 0;
}
