/* See target.h. */
#include "cli/inspect/target.h"

#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/common/arguments.h"
#include "cli/common/proc.h"
#include "cli/common/text.h"

bool target_read(struct target *target, void *to, uintptr_t address, size_t size)
{
	return pread(target->memory, to, size, (off_t)address) == (ssize_t)size;
}

static const void *view_copy(struct view *view, const void *address, size_t size)
{
	struct target *target = container_of(view, struct target, view);

	g_byte_array_set_size(target->viewed, size + CACHE_LINE);
	void *aligned = (void *)(((uintptr_t)target->viewed->data + CACHE_LINE) & -CACHE_LINE);

	return target_read(target, aligned, (uintptr_t)address, size) ? aligned : NULL;
}

void target_check_alive(struct target *target)
{
	g_autofree char *sizes = proc_read("/proc/%d/statm", target->pid);
	bool exiting = !sizes || sizes[0] == '0';
	char byte;

	/* An address space that is gone reads as empty; a bad address in a live one is an error. */
	if (exiting || pread(target->memory, &byte, 1, (off_t)target->layout_address) == 0)
		errx(EXIT_FAILURE, "process %d has exited, or executed another program",
		     target->pid);
}

void target_lost(struct target *target)
{
	if (target->before_failing)
		target->before_failing();
	target_check_alive(target);
	errx(EXIT_FAILURE, "the scheduler's structures in process %d are damaged", target->pid);
}

static void open_memory(struct target *target)
{
	g_autofree char *status = proc_read("/proc/%d/status", target->pid);

	if (!status)
		errx(EXIT_FAILURE, "there is no process %d", target->pid);
	target->pid = (int)proc_number(status, "Tgid");
	g_autofree char *path = g_strdup_printf("/proc/%d/mem", target->pid);
	g_autofree char *name = proc_read("/proc/%d/comm", target->pid);

	target->name = text_printable(name ? name : "?");
	target->memory = open(path, O_RDONLY | O_CLOEXEC);
	if (target->memory < 0 &&
	    (errno == ESRCH || errno == ENOENT || !proc_number(status, "VmSize")))
		errx(EXIT_FAILURE, "process %d (%s) has exited, or is the kernel's own",
		     target->pid, target->name);
	if (target->memory < 0 && (errno == EACCES || errno == EPERM))
		errx(EXIT_FAILURE,
		     "no permission to inspect process %d (%s): it takes the right to trace it, "
		     "as for gdb. Run as root, or as its user with kernel.yama.ptrace_scope = 0",
		     target->pid, target->name);
	if (target->memory < 0)
		err(EXIT_FAILURE, "cannot read process %d (%s)", target->pid, target->name);
}

static void read_layout(struct target *target)
{
	static const struct layout_fact ours[LAYOUT_FACTS] = LAYOUT_FACT_LIST;
	struct layout *layout = &target->layout;

	if (!target_read(target, layout, target->layout_address, offsetof(struct layout, runtime)))
		target_lost(target);
	g_autofree char *release = g_strndup(layout->release, sizeof(layout->release));

	if (layout->version != LAYOUT_VERSION || !g_str_equal(release, MNTHREAD_VERSION) ||
	    !target_read(target, layout, target->layout_address, sizeof(*layout)) ||
	    memcmp(layout->facts, ours, sizeof(ours)) != 0)
		errx(EXIT_FAILURE,
		     "process %d runs another version of libmnthread (%s, layout %lu) than this "
		     "command was built with (%s, layout %d); use the mnthread that came with it",
		     target->pid, text_printable(release), layout->version, MNTHREAD_VERSION,
		     LAYOUT_VERSION);
}

struct target *target_open(const char *pid)
{
	struct target *target = g_new0(struct target, 1);

	target->pid = (int)arguments_number("PID", pid, 1, INT_MAX);
	open_memory(target);
	target->modules = modules_open(target->pid);
	if (target->modules)
		target->layout_address =
			modules_find_symbol(target->modules, LAYOUT_SYMBOL, "libmnthread");
	if (!target->layout_address) {
		target_check_alive(target);
		errx(EXIT_FAILURE,
		     "process %d (%s) has not loaded libmnthread; start it with `mnthread run`",
		     target->pid, target->name);
	}
	read_layout(target);
	target->view = (struct view){&target->layout, view_copy};
	target->viewed = g_byte_array_new();
	return target;
}

struct target *target_open_active(const char *pid)
{
	struct target *target = target_open(pid);

	target_take_census(target, false);
	if (!target->census.active)
		errx(EXIT_FAILURE,
		     "process %d (%s) is not running M:N, so ps and gdb show it all: %s",
		     target->pid, target->name, text_printable(target->census.inactive_reason));
	return target;
}

void target_close(struct target *target)
{
	close(target->memory);
	dwfl_end(target->modules);
	g_byte_array_unref(target->viewed);
	g_free(target->name);
	g_free(target);
}

void target_take_census(struct target *target, bool count_threads)
{
	struct thread_census threads = {0};

	if ((count_threads && !census_count_threads(&target->view, &threads)) ||
	    !census_take(&target->view, &threads, &target->census))
		target_lost(target);
	if (!target->census.active)
		target->census.pid = target->pid;
}

uint64_t target_ticks_now(struct target *target)
{
	return target->census.ticks.source == TICKS_TSC ? tsc_read()
							: (uint64_t)g_get_monotonic_time() * 1000;
}

int64_t target_ticks_to_ns(struct target *target, int64_t ticks)
{
	return (int64_t)ticks_rescale(MAX(ticks, 0), &target->census.ticks.ns_per_tick);
}

int target_outer_tid(struct target *target, int tid)
{
	if (target->census.pid == target->pid)
		return tid;
	g_autofree char *path = g_strdup_printf("/proc/%d/task", target->pid);
	g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
	const char *name;

	while (tasks && (name = g_dir_read_name(tasks))) {
		g_autofree char *status = proc_read("%s/%s/status", path, name);
		g_autofree char *ids = proc_value(status, "NSpid");
		const char *innermost = ids ? strrchr(ids, '\t') : NULL;

		if (innermost && strtol(innermost, NULL, 10) == tid)
			return (int)strtol(name, NULL, 10);
	}
	return 0;
}

int64_t target_worker_cpu_ns(struct target *target, int tid)
{
	enum { USER_TIME = 11, SYSTEM_TIME }; /* fields after the name */
	g_autofree char *line =
		proc_read("/proc/%d/task/%d/stat", target->pid, target_outer_tid(target, tid));
	const char *name_end = line ? strrchr(line, ')') : NULL;
	g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", 0);

	if (g_strv_length(fields) <= SYSTEM_TIME)
		return 0;
	return (strtol(fields[USER_TIME], NULL, 10) + strtol(fields[SYSTEM_TIME], NULL, 10)) *
	       (SECOND / sysconf(_SC_CLK_TCK));
}
