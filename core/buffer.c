#include "core/buffer.h"

#include "core/scheduler.h"

static struct depot depot;

static struct magazine *own_magazine(void)
{
	struct processor *processor = this_processor();

	return processor ? &processor->buffers : NULL;
}

static void release(void *buffer)
{
	pages_unmap(buffer, BUFFER_SIZE);
}

void buffers_init(void)
{
	depot = (struct depot){0};
}

void *buffer_take(void)
{
	return cache_take(&depot, own_magazine()) ?: pages_map(BUFFER_SIZE);
}

void buffer_give(void *buffer)
{
	cache_give(&depot, own_magazine(), buffer, release);
}

bool buffers_visit_depot(depot_visit_fn *visit)
{
	return visit(&depot, release);
}
