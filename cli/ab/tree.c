/* See tree.h. A process may end between any two reads; it then counts as using nothing. */
#include "cli/ab/tree.h"

#include <signal.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#include "cli/common/proc.h"

enum { KERNEL_STACK_KIB = 16, MAX_DEPTH = 1000 };

enum membership { UNSEEN, OUTSIDER, MEMBER };

static enum membership membership_of(const struct tree *tree, pid_t pid)
{
	for (int depth = 0; depth < MAX_DEPTH; depth++) {
		enum membership known =
			tree->known ? GPOINTER_TO_INT(g_hash_table_lookup(tree->known, &pid))
				    : UNSEEN;

		if (known != UNSEEN)
			return known;
		g_autofree char *status = proc_read("/proc/%d/status", pid);

		/* An ancestor ended under us: ask again at the next scan, after the adoption. */
		if (!status)
			return depth ? UNSEEN : OUTSIDER;
		pid = (pid_t)proc_number(status, "PPid");
		if (pid == tree->root)
			return MEMBER;
		if (pid <= 1)
			break;
	}
	return OUTSIDER;
}

static GArray *scan_members(struct tree *tree)
{
	g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
	GHashTable *known = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
	GArray *members = g_array_new(FALSE, FALSE, sizeof(pid_t));
	const char *name;

	while (processes && (name = g_dir_read_name(processes))) {
		pid_t pid = (pid_t)strtol(name, NULL, 10);

		if (pid == 0 || pid == tree->root)
			continue;
		enum membership membership = membership_of(tree, pid);
		pid_t *key = g_new(pid_t, 1);

		*key = pid;
		g_hash_table_insert(known, key, GINT_TO_POINTER(membership));
		if (membership == MEMBER)
			g_array_append_val(members, pid);
	}
	tree_clear(tree);
	tree->known = known;
	return members;
}

void tree_sample(struct tree *tree)
{
	g_autoptr(GArray) members = scan_members(tree);
	long private_kib = 0, shared_kib = 0, kernel_kib = 0, threads = 0;

	for (guint i = 0; i < members->len; i++) {
		g_autofree char *status =
			proc_read("/proc/%d/status", g_array_index(members, pid_t, i));
		long own_threads = proc_number(status, "Threads");
		long mapped_kib = proc_number(status, "RssFile") + proc_number(status, "RssShmem");

		threads += own_threads;
		private_kib += proc_number(status, "RssAnon");
		/* A server's processes map much the same files, so those count once. */
		shared_kib = MAX(shared_kib, mapped_kib);
		kernel_kib += proc_number(status, "VmPTE") + own_threads * KERNEL_STACK_KIB;
	}
	tree->user_bytes = MAX(tree->user_bytes, (double)(private_kib + shared_kib) * 1024);
	tree->kernel_bytes = MAX(tree->kernel_bytes, (double)kernel_kib * 1024);
	tree->kernel_threads = MAX(tree->kernel_threads, (double)threads);
}

static double own_cpu_seconds(pid_t pid)
{
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
		return 0;
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static double reaped_cpu_seconds(pid_t pid)
{
	/* cutime and cstime, counted from the parenthesis that ends the name, which may hold any
	 * text. */
	enum { USER_FIELD = 14, SYSTEM_FIELD = 15 };
	g_autofree char *line = proc_read("/proc/%d/stat", pid);
	const char *name_end = line ? strrchr(line, ')') : NULL;
	g_auto(GStrv) fields = g_strsplit(name_end ? name_end : "", " ", -1);

	if (g_strv_length(fields) <= SYSTEM_FIELD)
		return 0;
	return (strtod(fields[USER_FIELD], NULL) + strtod(fields[SYSTEM_FIELD], NULL)) /
	       (double)sysconf(_SC_CLK_TCK);
}

double tree_cpu_seconds(struct tree *tree)
{
	g_autoptr(GArray) members = scan_members(tree);
	double seconds = reaped_cpu_seconds(tree->root);

	for (guint i = 0; i < members->len; i++) {
		pid_t pid = g_array_index(members, pid_t, i);

		seconds += reaped_cpu_seconds(pid) + own_cpu_seconds(pid);
	}
	return seconds;
}

int tree_signal(struct tree *tree, int signal)
{
	/* A remembered pid may have passed to a stranger, which must not get our signal. */
	tree_clear(tree);
	g_autoptr(GArray) members = scan_members(tree);
	int reached = 0;

	for (guint i = 0; i < members->len; i++)
		reached += kill(g_array_index(members, pid_t, i), signal) == 0;
	return reached;
}

void tree_clear(struct tree *tree)
{
	if (tree->known)
		g_hash_table_unref(tree->known);
	tree->known = NULL;
}
