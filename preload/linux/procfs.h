/*
 * /proc as the program expects it: a directory for each user-level thread.
 *
 * Paths are translated to those of a kernel thread that stands in for it. The few files that say
 * who a thread is are rewritten into a memfd when opened or rewound, the listing of
 * /proc/self/task is ours, and that of /proc/self/fd leaves our descriptors out.
 */
#ifndef MN_PRELOAD_LINUX_PROCFS_H
#define MN_PRELOAD_LINUX_PROCFS_H

#include "core/text.h"
#include "preload/linux/descriptor.h"

long procfs_write_name(struct descriptor *descriptor, struct call *call);
/* The enum file_kind of the directory that is the first argument. Needs a large stack. */
serve_fn procfs_classify_directory;

/* procfs_files.c. Returns false if the thread has ended. */
bool procfs_rewrite(struct text *out, const char *file, const char *stand_ins, int32_t tid);

#endif
