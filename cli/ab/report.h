/* The results, for people to read. */
#ifndef MN_CLI_AB_REPORT_H
#define MN_CLI_AB_REPORT_H

#include "cli/ab/results.h"

enum report_format { REPORT_TEXT, REPORT_MARKDOWN };

/* Takes a document that results_finish() has completed. */
char *report_render(json_t *results, enum report_format format);

/* Three significant digits, scaled to suit: "1.25 ms", "48.0 MiB", "103k/s". */
char *report_quantity(double value, const char *unit);

#endif
