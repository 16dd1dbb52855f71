/* Moves recorded events from the workers' rings to the file that MNTHREAD_TRACE names. */
#ifndef MN_PRELOAD_REPORT_TRACE_FILE_H
#define MN_PRELOAD_REPORT_TRACE_FILE_H

#include "preload/report/output.h"

/* Turns recording on. */
void trace_file_start(struct output *output);
/* Returns whether there was anything to write. A failure ends the recording. */
bool trace_file_flush(struct output *output);

#endif
