/* A copy of every thread's record, taken while the process runs. */
#ifndef MN_CLI_INSPECT_ROSTER_H
#define MN_CLI_INSPECT_ROSTER_H

#include "cli/inspect/target.h"

struct member {
	struct thread record;
	uintptr_t address;
	enum thread_state state;
	int worker;	   /* its kernel thread while it runs, else 0 */
	long syscall;	   /* for STATE_IN_SYSCALL */
	int64_t cpu_ns;	   /* the current slice included */
	int64_t waited_ns; /* parked or in a queue; -1 if it is neither */
};

struct roster {
	GArray *members;   /* of struct member; the main thread is first */
	GHashTable *by_id; /* to an index plus one */
};

struct roster roster_take(struct target *target);
void roster_free(struct roster *roster);

static inline struct member *roster_at(const struct roster *roster, guint index)
{
	return &g_array_index(roster->members, struct member, index);
}

struct member *roster_find(const struct roster *roster, int32_t id);

/* Reads a member again. Returns false, and leaves it as it was, if the thread has ended. */
bool member_refresh(struct target *target, struct member *member);
/* Whether a thread that was off the CPU has not run since the member was read. */
bool member_is_unchanged(struct target *target, const struct member *member);

const char *member_state_name(const struct member *member);
/* A printable name, to free. */
char *member_name(const struct member *member);

#endif
