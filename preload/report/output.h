/*
 * Output files: the stats file and the trace.
 *
 * A file is written under a fresh name and renamed into place, so no reader sees half of one and no
 * planted link is followed. Its writer holds a lock on it, which ends with the process and is not
 * inherited: a second process with the same path leaves a locked file alone. Comparing process ids
 * instead would be fooled by reuse, zombies and namespaces.
 */
#ifndef MN_PRELOAD_REPORT_OUTPUT_H
#define MN_PRELOAD_REPORT_OUTPUT_H

#include <limits.h>

#include "core/base.h"

/* Only the one kernel thread that writes files touches the fields that are not atomic. */
struct output {
	const char *option;    /* for messages */
	const char *pattern;   /* empty if the file is not wanted */
	char origin[PATH_MAX]; /* the working directory at load, for a relative pattern */
	char path[PATH_MAX];   /* absolute, with %p replaced */
	size_t name_at;	       /* where its last component starts */
	int directory, file;   /* descriptors, or -1 */
	bool complained;
	bool by_path;		 /* the root may have changed, so no directory is held open */
	_Atomic bool not_sticky; /* known to need no heir */
	_Atomic uint32_t heir;	 /* if not 0, the user who is to own the file; anyone sets it */
};

static inline bool output_is_wanted(const struct output *output)
{
	return output->pattern && output->pattern[0];
}

void output_init(struct output *output, const char *option, const char *pattern);
/* Forgets descriptors, which belonged to another process, and works out the path for this one. */
void output_start(struct output *output, int pid);

/* These return 0 or -errno. -EBUSY means that another live process has the path. */
long output_replace(struct output *output, const void *bytes, size_t size);
long output_append(struct output *output, const void *bytes, size_t size);

/* Closes the directory for good: held open, it would be a way out of a chroot. */
void output_leave_directory(struct output *output);
/* Closes every descriptor, but keeps the lock. */
void output_close(struct output *output);

/* Prints the line for a failure, unless there has been one for this file. */
void output_complain(struct output *output, long error);

#endif
