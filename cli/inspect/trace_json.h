/* A recording as JSON in the Trace Event Format, which Perfetto and chrome://tracing open. */
#ifndef MN_CLI_INSPECT_TRACE_JSON_H
#define MN_CLI_INSPECT_TRACE_JSON_H

#include <stdio.h>

#include "cli/inspect/trace_reader.h"

void trace_write_json(const struct recording *recording, FILE *out);

#endif
