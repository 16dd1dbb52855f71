/* The stats in Prometheus's text format. */
#ifndef MN_CLI_INSPECT_PROMETHEUS_H
#define MN_CLI_INSPECT_PROMETHEUS_H

#include "cli/common/text.h"

/* Takes what stats_file_parse() gives, and returns text to free. */
char *prometheus_text(json_t *stats);

#endif
