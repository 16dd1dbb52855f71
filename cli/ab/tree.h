/*
 * The descendants of one process, and what they use, as /proc shows them.
 *
 * Sampling must not disturb what it measures. So it reads only /proc/PID/status, whose cost does
 * not grow with the number of threads, and looks at a process outside the tree just once. PSS from
 * smaps was rejected: it walks the page tables under the lock that thread creation needs.
 */
#ifndef MN_CLI_AB_TREE_H
#define MN_CLI_AB_TREE_H

#include <glib.h>
#include <sys/types.h>

struct tree {
	pid_t root;	     /* not itself a member; it is a subreaper, so no member can leave */
	GHashTable *known;   /* pid: whether it is a member, as of the last scan; starts as NULL */
	double user_bytes;   /* this and the rest are peaks over the samples */
	double kernel_bytes; /* page tables and kernel stacks */
	double kernel_threads;
};

void tree_sample(struct tree *tree);

/* CPU seconds used so far by the members, living and dead. */
double tree_cpu_seconds(struct tree *tree);

/* Returns how many members the signal reached. */
int tree_signal(struct tree *tree, int signal);

void tree_clear(struct tree *tree);

#endif
