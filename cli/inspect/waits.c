/* See waits.h. */
#include "cli/inspect/waits.h"

#include <linux/futex.h>
#include <pthread.h>

#include "cli/common/text.h"
#include "cli/inspect/words.h"

enum {
	MUTEX_CONTENDED = 2,
	MUTEX_KIND_BITS = 0x3f3, /* type, robust, priority protocols, shared, elision */
	RWLOCK_WRITE_LOCKED = 3,
	CONTROL_BLOCK_SIZE = 2400, /* glibc's, which starts at the FS base, is a little smaller */
};

static bool is_thread_id(const struct roster *roster, int32_t id)
{
	return tid_is_virtual(id) || roster_find(roster, id);
}

static bool recognise_mutex(struct target *target, const struct roster *roster, struct wait *wait)
{
	struct __pthread_mutex_s mutex;

	if (!target_read(target, &mutex, wait->address, sizeof(mutex)) ||
	    !is_thread_id(roster, mutex.__owner) || (mutex.__kind & ~MUTEX_KIND_BITS))
		return false;
	if (mutex.__lock != MUTEX_CONTENDED && (mutex.__lock & FUTEX_TID_MASK) != mutex.__owner)
		return false;
	wait->kind = "mutex";
	wait->owner = mutex.__owner;
	return true;
}

static bool recognise_join(struct target *target, const struct roster *roster, struct wait *wait)
{
	int32_t id;
	const struct member *joined = target_read(target, &id, wait->address, sizeof(id))
					      ? roster_find(roster, id)
					      : NULL;

	if (!joined || wait->address - joined->record.fiber.fs >= CONTROL_BLOCK_SIZE)
		return false;
	wait->kind = "join";
	wait->owner = id;
	return true;
}

static bool recognise_rwlock(struct target *target, const struct roster *roster, struct wait *wait)
{
	struct __pthread_rwlock_arch_t lock;
	/* Readers wait on one word and writers on the next; the lock is aligned to two. */
	uintptr_t address = wait->address / 8 * 8 - offsetof(typeof(lock), __wrphase_futex);

	if (!target_read(target, &lock, address, sizeof(lock)) ||
	    (lock.__readers & RWLOCK_WRITE_LOCKED) != RWLOCK_WRITE_LOCKED || lock.__pad3 ||
	    lock.__pad4 || !is_thread_id(roster, lock.__cur_writer))
		return false;
	wait->kind = "rwlock";
	wait->address = address;
	wait->owner = lock.__cur_writer;
	return true;
}

struct wait wait_of(struct target *target, const struct roster *roster, const struct member *member)
{
	static const char *const reasons[] = {WAIT_REASONS(AS_NAME)};
	const struct thread *record = &member->record;
	struct deadline deadline = record->timer.deadline;
	struct wait wait = {.descriptor = -1, .ns_left = NEVER};

	if (member->state != STATE_WAITING)
		return wait;
	wait.kind = reasons[record->reason % WAIT_REASON_COUNT];
	if (deadline.ns != NEVER) {
		gint64 now = deadline.clock == TIMER_REALTIME ? g_get_real_time()
							      : g_get_monotonic_time();

		wait.ns_left = MAX(deadline.ns, now * MICROSECOND) - now * MICROSECOND;
	}
	if (record->reason == WAIT_FUTEX || record->reason == WAIT_PI_FUTEX) {
		wait.address = record->wait_object;
		if (!recognise_mutex(target, roster, &wait) &&
		    !recognise_join(target, roster, &wait))
			recognise_rwlock(target, roster, &wait);
	} else if (record->reason != WAIT_SLEEP && record->reason != WAIT_SIGNAL) {
		wait.descriptor = (int)record->wait_object;
	}
	return wait;
}

static void append_descriptor(GString *text, struct target *target, int descriptor)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", target->pid, descriptor);
	g_autofree char *file = g_file_read_link(path, NULL);
	g_autofree char *printable = file ? text_printable(file) : NULL;

	g_string_append_printf(text, " fd %d", descriptor);
	if (printable)
		g_string_append_printf(text, " (%s)", printable);
}

static void append_address(GString *text, struct target *target, uintptr_t address)
{
	/* A look-up reads the whole symbol table, and many threads may wait for one lock. */
	static GHashTable *variables;
	char *variable;

	if (!variables)
		variables = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_lookup_extended(variables, (void *)address, NULL, (void **)&variable)) {
		variable = modules_describe_data(target->modules, address);
		g_hash_table_insert(variables, (void *)address, variable);
	}
	g_string_append_printf(text, " 0x%lx", address);
	if (variable)
		g_string_append_printf(text, " (%s)", variable);
}

static void append_owner(GString *text, const struct roster *roster, int32_t id)
{
	const struct member *owner = roster_find(roster, id);
	g_autofree char *name = owner ? member_name(owner) : NULL;

	if (name)
		g_string_append_printf(text, " %d \"%s\"", id, name);
	else
		g_string_append_printf(text, " %d, which has ended", id);
}

static void append_signals(GString *text, uint64_t set)
{
	enum { MOST_NAMED = 6 };

	if (__builtin_popcountll(set) > MOST_NAMED) {
		g_string_append_printf(text, " set 0x%lx", set);
		return;
	}
	for (int signal = 1; set; signal++, set >>= 1)
		if (set & 1)
			g_string_append_printf(text, " %d", signal);
}

char *wait_describe(struct target *target, const struct roster *roster, const struct member *member)
{
	if (member->state == STATE_IN_SYSCALL)
		return g_strdup(syscall_name(member->syscall).text);
	struct wait wait = wait_of(target, roster, member);
	GString *text = g_string_new(wait.kind);

	if (wait.descriptor >= 0)
		append_descriptor(text, target, wait.descriptor);
	if (wait.address && !g_str_equal(text->str, "join")) {
		append_address(text, target, wait.address);
		g_string_append(text, wait.owner ? ", held by" : "");
	}
	if (wait.owner)
		append_owner(text, roster, wait.owner);
	if (wait.kind && member->record.reason == WAIT_SIGNAL)
		append_signals(text, member->record.wait_object);
	if (wait.ns_left != NEVER)
		g_string_append_printf(text, ", %s left", duration(wait.ns_left).text);
	return g_string_free(text, FALSE);
}

static struct member *blocker_of(struct target *target, const struct roster *roster,
				 const struct member *member)
{
	struct wait wait = wait_of(target, roster, member);

	return wait.ns_left == NEVER ? roster_find(roster, wait.owner) : NULL;
}

/* The owners were read one by one. The ring is real if none of its threads has run meanwhile. */
static GPtrArray *confirm_ring(struct target *target, const struct roster *roster,
			       struct member *first)
{
	g_autoptr(GPtrArray) ring = g_ptr_array_new();
	struct member *member = first;

	do {
		g_ptr_array_add(ring, member);
		member = blocker_of(target, roster, member);
	} while (member && member != first && ring->len <= roster->members->len);
	if (member != first)
		return NULL;
	for (guint i = 0; i < ring->len; i++)
		if (!member_is_unchanged(target, ring->pdata[i]))
			return NULL;
	return g_steal_pointer(&ring);
}

GPtrArray *waits_find_deadlocks(struct target *target, const struct roster *roster)
{
	GPtrArray *rings = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	guint *reached_by = g_new0(guint, roster->members->len);
	struct member *members = roster_at(roster, 0);

	/* A thread waits for at most one other, so a walk that meets itself has found a ring. */
	for (guint walk = 1; walk <= roster->members->len; walk++) {
		struct member *member = &members[walk - 1];
		GPtrArray *ring;

		while (member && !reached_by[member - members]) {
			reached_by[member - members] = walk;
			member = blocker_of(target, roster, member);
		}
		if (member && reached_by[member - members] == walk &&
		    (ring = confirm_ring(target, roster, member)))
			g_ptr_array_add(rings, ring);
	}
	g_free(reached_by);
	return rings;
}
