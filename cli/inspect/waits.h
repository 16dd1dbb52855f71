/*
 * What a thread waits for, in the program's terms.
 *
 * The scheduler knows only a futex's address. The words around it tell a mutex, a write-locked
 * rwlock or a join from anything else, since glibc keeps there the id of a thread that we know.
 */
#ifndef MN_CLI_INSPECT_WAITS_H
#define MN_CLI_INSPECT_WAITS_H

#include "cli/inspect/roster.h"

struct wait {
	const char *kind;  /* a wait reason, "mutex", "rwlock" or "join"; NULL if not parked */
	uintptr_t address; /* of the lock or futex, or 0 */
	int descriptor;	   /* or -1 */
	int32_t owner;	   /* the thread that it waits for, or 0 */
	int64_t ns_left;   /* NEVER without a deadline */
};

struct wait wait_of(struct target *target, const struct roster *roster,
		    const struct member *member);

/* Such as `mutex 0x4040 (lock), held by 7 "db"` or the syscall's name; may be empty. To free. */
char *wait_describe(struct target *target, const struct roster *roster,
		    const struct member *member);

/* Rings of threads that each wait for the next without a deadline: arrays of struct member *. */
GPtrArray *waits_find_deadlocks(struct target *target, const struct roster *roster);

#endif
