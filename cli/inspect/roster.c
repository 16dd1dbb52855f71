/* See roster.h. */
#include "cli/inspect/roster.h"

#include "cli/common/text.h"
#include "cli/inspect/words.h"

/* As in core/cpu_time.h: in a long slice the worker may have been blocked, or stopped. */
static int64_t cpu_in_slice(struct target *target, const struct worker *worker, uint64_t now)
{
	int64_t slice = target_ticks_to_ns(target, (int64_t)(now - worker->slice_start));

	if (slice < MILLISECOND)
		return slice;
	int64_t used = target_worker_cpu_ns(target, worker->tid) - (int64_t)worker->cpu_mark;

	return CLAMP(used, 0, slice);
}

static void interpret(struct target *target, struct member *member)
{
	const struct thread *record = &member->record;
	uint64_t now = target_ticks_now(target);
	struct worker worker;

	member->state = census_thread_state(record);
	member->worker = 0;
	member->cpu_ns = target_ticks_to_ns(target, (int64_t)record->cpu_ticks);
	member->waited_ns = -1;
	if (member->state != STATE_RUNNING) {
		member->waited_ns = target_ticks_to_ns(target, (int64_t)(now - record->since));
		return;
	}
	if (!target_read(target, &worker, (uintptr_t)record->worker, sizeof(worker)))
		return;
	member->worker = worker.tid;
	if ((uintptr_t)worker.local.fiber != member->address)
		return;
	member->cpu_ns += cpu_in_slice(target, &worker, now);
	if (worker.call_state & CALL_ACTIVE) {
		member->state = STATE_IN_SYSCALL;
		member->syscall = worker.call_number;
	}
}

struct taking {
	struct target *target;
	struct roster roster;
};

static void add_member(const struct thread *thread, const void *address, void *state)
{
	struct taking *taking = state;
	struct member member = {.record = *thread, .address = (uintptr_t)address};

	interpret(taking->target, &member);
	g_array_append_val(taking->roster.members, member);
	g_hash_table_insert(taking->roster.by_id, GINT_TO_POINTER(thread->tid),
			    GUINT_TO_POINTER(taking->roster.members->len));
}

struct roster roster_take(struct target *target)
{
	struct taking taking = {
		target,
		{g_array_new(FALSE, FALSE, sizeof(struct member)), g_hash_table_new(NULL, NULL)},
	};

	if (!census_visit_threads(&target->view, add_member, &taking))
		target_lost(target);
	return taking.roster;
}

void roster_free(struct roster *roster)
{
	g_array_unref(roster->members);
	g_hash_table_unref(roster->by_id);
}

struct member *roster_find(const struct roster *roster, int32_t id)
{
	guint place = GPOINTER_TO_UINT(g_hash_table_lookup(roster->by_id, GINT_TO_POINTER(id)));

	return place ? roster_at(roster, place - 1) : NULL;
}

static bool read_again(struct target *target, const struct member *member, struct thread *record)
{
	return target_read(target, record, member->address, sizeof(*record)) &&
	       record->tid == member->record.tid;
}

bool member_refresh(struct target *target, struct member *member)
{
	struct thread record;

	if (!read_again(target, member, &record))
		return false;
	member->record = record;
	interpret(target, member);
	return true;
}

bool member_is_unchanged(struct target *target, const struct member *member)
{
	struct thread record;

	return read_again(target, member, &record) && !record.fiber.on_cpu &&
	       record.fiber.sp == member->record.fiber.sp && record.since == member->record.since &&
	       record.cpu_ticks == member->record.cpu_ticks;
}

const char *member_state_name(const struct member *member)
{
	static const char *const names[] = {THREAD_STATES(AS_NAME)};

	return names[member->state];
}

char *member_name(const struct member *member)
{
	g_autofree char *name = name_from_field(member->record.name);

	return text_printable(name);
}
