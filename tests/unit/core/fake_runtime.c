/* What the units need of the rest of the runtime. Pages come from the heap, where ASan watches. */
#include <asm/prctl.h>

#include "core/park.h"
#include "tests/unit/core/units.h"

bool mapping_fails, trace_enabled;
GQueue enqueued;

void fake_runtime_start(void)
{
	static struct worker worker = {.local.self = &worker.local};

	EXPECT(sys(SYS_arch_prctl, ARCH_SET_GS, gs_of(&worker.local)) == 0);
}

void *pages_map(size_t size)
{
	return mapping_fails ? NULL : g_malloc0(size);
}

void pages_unmap(void *pages, size_t size)
{
	memset(pages, 0, size); /* ASan objects if that is more than was mapped */
	g_free(pages);
}

void thread_enqueue(struct thread *thread, bool next)
{
	(void)next;
	g_queue_push_tail(&enqueued, thread);
}

void ask_for_help_if_needed(void)
{
}

void trace_record(enum trace_event event, const struct thread *thread, uint64_t argument)
{
	(void)event, (void)thread, (void)argument;
}

uint64_t counter_total(enum counter counter)
{
	return this_worker()->counters[counter];
}
