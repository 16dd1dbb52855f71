/* One screen of `mnthread top`: what a process did between two samples, as lines of text. */
#ifndef MN_CLI_INSPECT_TOP_SCREEN_H
#define MN_CLI_INSPECT_TOP_SCREEN_H

#include "cli/inspect/roster.h"

struct sample *sample_take(struct target *target);
void sample_free(struct sample *sample);

/* Marks the start of a line that is a table's heading. */
#define HEADING_MARK '\t'

/* At most `rows` lines, to free. The tables shrink to fit. */
char **top_screen(struct target *target, struct sample *before, struct sample *after, int rows);

#endif
