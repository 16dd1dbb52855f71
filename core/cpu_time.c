#include "core/cpu_time.h"

#include "vdso/clock.h"
#include "vdso/ticks.h"

static int64_t kernel_cpu_ns(struct worker *worker)
{
	struct timespec used = {0};

	sys(SYS_clock_gettime,
	    worker == this_worker() ? CLOCK_THREAD_CPUTIME_ID : cpu_clock_of(worker->tid), &used);
	return timespec_to_ns(&used);
}

/* Ticks between the mark and the reading `ns` that no slice has been charged yet. */
static int64_t uncharged(struct worker *worker, int64_t ns)
{
	uint64_t used = ns_to_ticks(max64(ns - (int64_t)worker->cpu_mark, 0));

	return max64((int64_t)(used - worker->charged), 0);
}

uint64_t cpu_time_mark(struct worker *self, uint64_t now)
{
	self->cpu_marked_at = now;
	if (self->confined)
		return INT64_MAX;
	int64_t mark = kernel_cpu_ns(self), left = uncharged(self, mark);

	store_relaxed(self->cpu_mark, mark);
	store_relaxed(self->charged, 0);
	return left;
}

uint64_t cpu_time_in_slice(struct worker *worker)
{
	int64_t slice = max64((int64_t)(ticks_now() - worker->slice_start), 0);

	if ((uint64_t)slice < tuning.checked_slice)
		return slice;
	return min64(slice, uncharged(worker, kernel_cpu_ns(worker)));
}

int64_t thread_cpu_ns(struct thread *thread)
{
	uint64_t finished, current;

	do {
		struct worker *worker = thread->worker;

		finished = thread->cpu_ticks;
		current = 0;
		if (worker && worker_thread(worker) == thread) {
			uint64_t started = worker->slice_start;

			current = cpu_time_in_slice(worker);
			if (worker_thread(worker) != thread || worker->slice_start != started)
				current = 0;
		}
	} while (finished != thread->cpu_ticks);

	uint64_t ns = ticks_to_ns(finished + current), reported = thread->cpu_reported;

	while (reported < ns && !atomic_compare_exchange_weak(&thread->cpu_reported, &reported, ns))
		continue;
	return max64((int64_t)ns, (int64_t)reported);
}
