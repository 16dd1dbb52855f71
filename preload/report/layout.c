/* The one object that tools look up by name. See layout.h. */
#include "preload/report/layout.h"

#include "preload/options.h"

__attribute__((visibility("default"))) const struct layout mnthread_layout = {
	.version = LAYOUT_VERSION,
	.release = MNTHREAD_VERSION,
	.runtime = &runtime,
	.threads = &thread_table,
	.workers = &all_workers,
	.scheduler = &scheduler,
	.stacks = &stack_usage,
	.ticks = &ticks_scale,
	.pid = &process_id,
	.disabled = &options.disable,
	.facts = LAYOUT_FACT_LIST,
};
