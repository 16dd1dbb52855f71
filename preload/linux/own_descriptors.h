/*
 * The poller's descriptors, which have to live in the program's table.
 *
 * They sit above the numbers in use, beyond the soft limit if the hard one allows, and move up as
 * the program approaches them. The top of the range would spare the moving, but makes every fork
 * copy a large table. To the program they are not open.
 */
#ifndef MN_PRELOAD_LINUX_OWN_DESCRIPTORS_H
#define MN_PRELOAD_LINUX_OWN_DESCRIPTORS_H

#include "core/poller.h"
#include "preload/linux/task.h"

/* The lowest number that makes them move. */
extern INTERNAL _Atomic int own_descriptors_crowded_at;

void own_descriptors_open(void);
/* In a copy of the table, or when M:N could not start after all. */
void own_descriptors_close(void);
void own_descriptors_make_room(int fd);

static inline bool is_own_descriptor(int fd)
{
	for (int i = 0; i < POLLER_DESCRIPTORS; i++)
		if (unlikely(fd == load_relaxed(poller_fds[i])))
			return fd >= 0 && !this_task()->own_descriptor_table;
	return false;
}

/* The program has been given `fd`, or is about to ask for it. */
static inline void own_descriptors_keep_clear_of(int fd)
{
	if (unlikely(fd >= load_relaxed(own_descriptors_crowded_at)) || is_own_descriptor(fd))
		own_descriptors_make_room(fd);
}

/* Makes a call that reads or changes RLIMIT_NOFILE. */
long own_descriptors_limit_call(struct call *call, bool changes);
/* A duplicate for the runtime's use, with a number that the program is not about to be given. */
int duplicate_out_of_the_way(int fd);

#endif
