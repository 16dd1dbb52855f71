/* See census.h. Whatever a view returns may be changing, or damaged: indices are checked. */
#include "preload/report/census.h"

/* More than the kernel has thread ids; ends the walk of a list that has become a loop. */
enum { MAX_WORKER_RECORDS = 1 << 22 };

static bool fetch(struct view *view, void *to, const void *address, size_t size)
{
	const void *bytes = view->at(view, address, size);

	if (bytes)
		memcpy(to, bytes, size);
	return bytes;
}

#define FETCH(view, variable, address) fetch(view, &(variable), address, sizeof(*(address)))

bool census_visit_threads(struct view *view, thread_visitor *visit, void *state)
{
	const struct thread_table *table = view->layout->threads;
	uint32_t slots;

	if (!FETCH(view, slots, &table->slots) || slots > THREAD_SLOTS)
		return false;
	for (uint32_t first = 0; first < slots; first += THREADS_PER_CHUNK) {
		size_t size = min64(slots - first, THREADS_PER_CHUNK) * THREAD_RECORD_SIZE;
		const char *chunk, *records;

		if (!FETCH(view, chunk, &table->chunks[first / THREADS_PER_CHUNK]))
			return false;
		if (!chunk)
			continue;
		if (!(records = view->at(view, chunk, size)))
			return false;
		for (size_t at = 0; at < size; at += THREAD_RECORD_SIZE) {
			const struct thread *thread = (const struct thread *)(records + at);

			if (thread->tid)
				visit(thread, chunk + at, state);
		}
	}
	return true;
}

enum thread_state census_thread_state(const struct thread *thread)
{
	if (thread->fiber.on_cpu)
		return STATE_RUNNING;
	if (thread->wait == WAITING)
		return STATE_WAITING;
	return thread->preemptions ? STATE_PREEMPTED : STATE_RUNNABLE;
}

static void count_thread(const struct thread *thread, const void *address, void *state)
{
	struct thread_census *threads = state;
	enum thread_state thread_state = census_thread_state(thread);
	unsigned pins = thread->pins;

	(void)address;
	threads->live++;
	if (thread_state == STATE_RUNNING)
		threads->on_cpu++;
	else if (thread_state == STATE_WAITING)
		threads->waiting[thread->reason % WAIT_REASON_COUNT]++;
	else
		threads->runnable++;
	if (!pins)
		return;
	threads->pinned++;
	for (int cause = 0; cause < PIN_CAUSE_COUNT; cause++)
		threads->pins[cause] += pins >> cause & 1;
}

bool census_count_threads(struct view *view, struct thread_census *threads)
{
	*threads = (struct thread_census){0};
	return census_visit_threads(view, count_thread, threads);
}

static uint64_t sum_switches(const uint64_t *counters)
{
	return counters[COUNT_SWITCHES_PARK] + counters[COUNT_SWITCHES_YIELD] +
	       counters[COUNT_SWITCHES_BUDGET] + counters[COUNT_SWITCHES_PREEMPT] +
	       counters[COUNT_SWITCHES_MIGRATE] + counters[COUNT_SWITCHES_EXIT];
}

static uint64_t queue_length(struct view *view, const struct processor *processor)
{
	const struct run_queue *queue =
		processor ? view->at(view, &processor->queue, offsetof(struct run_queue, ring))
			  : NULL;

	if (!queue)
		return 0;
	return min64(run_queue_length((struct run_queue *)queue), RUN_QUEUE_SLOTS + RUN_NEXT_SLOTS);
}

/* Uses the view, after which `worker` is no longer valid. */
static void list_worker(struct view *view, const struct worker *worker, struct worker_census *entry)
{
	const struct thread *thread = (const struct thread *)worker->local.fiber;

	*entry = (struct worker_census){
		.tid = worker->tid,
		.role = worker->role,
		.in_syscall = worker->call_state & CALL_ACTIVE,
		.switches = sum_switches(worker->counters),
		.steals = worker->counters[COUNT_STEALS],
	};
	entry->run_queue = queue_length(view, worker->processor);
	if (thread)
		FETCH(view, entry->thread, &thread->tid);
}

static bool is_listed(const struct census *census, int32_t tid)
{
	for (uint32_t i = 0; i < census->workers_listed; i++)
		if (census->worker[i].tid == tid)
			return true;
	return false;
}

static bool count_workers(struct view *view, struct census *census)
{
	const struct worker *next;

	if (!FETCH(view, next, view->layout->workers))
		return false;
	for (int records = 0; next; records++) {
		const struct worker *worker = view->at(view, next, sizeof(*worker));

		if (!worker || records == MAX_WORKER_RECORDS)
			return false;
		next = worker->next;
		for (int i = 0; i < COUNTER_COUNT; i++)
			census->counters[i] += worker->counters[i];
		for (int i = 0; i < DELAY_BUCKETS; i++)
			census->delays[i] += worker->delays[i];
		if (worker->role == WORKER_UNUSED)
			continue;
		census->kernel_threads++;
		census->threads_in_syscall +=
			worker->local.fiber && (worker->call_state & CALL_ACTIVE);
		if (census->workers_listed == CENSUS_WORKERS)
			continue;
		struct worker_census *entry = &census->worker[census->workers_listed];

		list_worker(view, worker, entry);
		/* Ids make keys, so none may repeat, even if the kernel reuses one under us. */
		if (entry->tid > 0 && !is_listed(census, entry->tid))
			census->workers_listed++;
	}
	return true;
}

static bool count_queues(struct view *view, struct census *census)
{
	const struct scheduler *address = view->layout->scheduler;
	const struct scheduler *seen =
		view->at(view, address, offsetof(struct scheduler, processors));

	if (!seen)
		return false;
	uint32_t created = min64(seen->created, MAX_PROCESSORS);

	census->workers = seen->limit;
	census->workers_idle = min64(seen->idle_count, census->workers);
	census->workers_starved = seen->starved;
	census->run_queue_global = seen->woken.length;
	census->run_queue_preempted = seen->hogs.length;
	for (uint32_t i = 0; i < created; i++) {
		uintptr_t processor;

		if (!fetch(view, &processor, &address->processors[i], sizeof(processor)))
			return false;
		census->run_queue_local += queue_length(view, (const struct processor *)processor);
	}
	return true;
}

static void explain_inactivity(struct view *view, const char *obstacle, struct census *census)
{
	struct text reason = TEXT_IN(census->inactive_reason);
	bool disabled = false;
	char letter;

	FETCH(view, disabled, view->layout->disabled);
	if (disabled || !obstacle) {
		text_add(&reason, disabled ? "MNTHREAD_DISABLE is set"
					   : "the process has not started a thread");
		return;
	}
	for (int i = 0; i < CENSUS_REASON_SIZE && FETCH(view, letter, obstacle + i) && letter; i++)
		text_add_bytes(&reason, letter == '\n' ? " " : &letter, 1);
}

bool census_take(struct view *view, const struct thread_census *threads, struct census *census)
{
	const struct layout *layout = view->layout;
	struct runtime state;
	struct stack_usage stacks;

	memset(census, 0, offsetof(struct census, worker));
	if (!FETCH(view, state, layout->runtime) || !FETCH(view, census->pid, layout->pid))
		return false;
	census->active = state.active;
	if (!census->active) {
		explain_inactivity(view, state.obstacle, census);
		return true;
	}
	if (!FETCH(view, census->ticks, layout->ticks) || !FETCH(view, stacks, layout->stacks) ||
	    !count_workers(view, census) || !count_queues(view, census))
		return false;
	census->stacks = stacks.count;
	census->stack_bytes = stacks.bytes;
	census->switches_total = sum_switches(census->counters);
	census->threads = *threads;
	census->threads_live = threads->live;
	census->threads_in_syscall = min64(census->threads_in_syscall, threads->on_cpu);
	census->threads_running = threads->on_cpu - census->threads_in_syscall;
	census->threads_runnable = threads->runnable;
	census->threads_waiting = threads->live - threads->on_cpu - threads->runnable;
	census->threads_pinned = threads->pinned;
	return true;
}

uint64_t census_delay_ns(struct census *census, unsigned bucket)
{
	uint64_t least = UINT64_C(1) << bucket;
	uint64_t ns = ticks_rescale(least + least / 2, &census->ticks.ns_per_tick);

	return ns < NEVER ? ns : NEVER;
}

const char *census_role_name(enum worker_role role)
{
	static const char *const names[] = {
		[WORKER_UNUSED] = "unused",   [WORKER_POOL] = "pool",	    [WORKER_HOME] = "home",
		[WORKER_MONITOR] = "monitor", [WORKER_SERVICE] = "service",
	};

	return names[role % LENGTH(names)];
}
