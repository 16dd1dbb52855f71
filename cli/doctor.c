/*
 * mnthread doctor: what this kernel, glibc and sandbox allow, and what to change.
 *
 * The single checks explain; the verdict comes last, from running threads under the real library.
 * All of it describes the place where the command runs, so run it inside the service's sandbox.
 */
#include <err.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/common/arguments.h"
#include "cli/common/preload.h"
#include "cli/common/proc.h"
#include "cli/common/stats_folder.h"
#include "cli/doctor_probes.h"

enum { TRIAL_SECONDS = 20, AMPLE_DESCRIPTORS = 16384 };

enum level { LEVEL_OK, LEVEL_NOTE, LEVEL_FAIL };

static const struct feature {
	const char *name;
	int (*probe)(void);
	enum level if_missing;
	const char *advice;
} features[] = {
	{"Syscall User Dispatch", probe_syscall_dispatch, LEVEL_FAIL,
	 "Use Linux 5.11 or later, and let the sandbox allow prctl."},
	{"FSGSBASE", probe_fsgsbase, LEVEL_FAIL,
	 "Boot without nofsgsbase; in a virtual machine, pass the CPU flag through."},
	{"code rewriting", probe_code_rewriting, LEVEL_FAIL,
	 "Turn off MemoryDenyWriteExecute or PR_SET_MDWE, or allow SELinux's execmem and execmod."},
	{"guard markers", probe_guard_markers, LEVEL_NOTE,
	 "Before Linux 6.13 each stack takes two mappings; raise vm.max_map_count for more "
	 "threads."},
	{"RWF_NOWAIT on pipes", probe_pipe_nowait, LEVEL_NOTE,
	 "Pipes work, but are faster on Linux 6.4 or later."},
	{"epoll_pwait2", probe_epoll_pwait2, LEVEL_NOTE,
	 "Allow it in the sandbox, for the most exact short sleeps."},
	{"/proc", probe_proc, LEVEL_NOTE,
	 "Mount it for `mnthread ab` and for looking into processes."},
};

/* The advice is printed unless all is well. */
static G_GNUC_PRINTF(4, 5) void say(enum level level, const char *name, const char *advice,
				    const char *format, ...)
{
	static const char *const labels[] = {"ok", "note", "FAIL"};
	va_list arguments;

	printf("%-6s%-23s", labels[level], name);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	if (level != LEVEL_OK)
		printf("%6s-> %s\n", "", advice);
}

static enum level note_if(bool condition)
{
	return condition ? LEVEL_NOTE : LEVEL_OK;
}

static void check_feature(const struct feature *feature)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
		_exit(feature->probe());
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot run a probe");
	if (status == 0)
		say(LEVEL_OK, feature->name, NULL, "available");
	else
		say(feature->if_missing, feature->name, feature->advice, "unavailable: %s",
		    WIFEXITED(status) ? g_strerror(WEXITSTATUS(status))
				      : strsignal(WTERMSIG(status)));
}

static void check_versions(void)
{
	const char *glibc = gnu_get_libc_version();
	struct utsname kernel;

	uname(&kernel);
	say(LEVEL_OK, "kernel", NULL, "Linux %s", kernel.release);
	say(strverscmp(glibc, "2.31") < 0 ? LEVEL_FAIL : LEVEL_OK, "glibc",
	    "Use glibc 2.31 or later.", "%s", glibc);
}

static void check_limits(void)
{
	g_autofree char *mappings = proc_read("/proc/sys/vm/max_map_count");
	g_autofree char *overcommit = proc_read("/proc/sys/vm/overcommit_memory");
	struct rlimit descriptors, address_space;

	getrlimit(RLIMIT_NOFILE, &descriptors);
	getrlimit(RLIMIT_AS, &address_space);
	say(note_if(descriptors.rlim_cur < AMPLE_DESCRIPTORS), "descriptors",
	    "Each connection takes one: raise the limit with `ulimit -n` or LimitNOFILE=.",
	    "%lu (hard limit %lu)", descriptors.rlim_cur, descriptors.rlim_max);
	if (mappings)
		say(LEVEL_OK, "vm.max_map_count", NULL, "%s", mappings);

	bool limited = address_space.rlim_cur != RLIM_INFINITY,
	     strict = g_strcmp0(overcommit, "2") == 0;

	say(note_if(limited || strict), "address space",
	    "Each thread's whole stack counts: lift the limit, or shrink stacks with `ulimit -s`.",
	    "%s",
	    limited  ? "limited by `ulimit -v`"
	    : strict ? "limited by vm.overcommit_memory=2"
		     : "unlimited");
}

static void check_settings(void)
{
	g_autofree char *scope = proc_read("/proc/sys/kernel/yama/ptrace_scope");
	g_autofree char *clock =
		proc_read("/sys/devices/system/clocksource/clocksource0/current_clocksource");
	bool restricted = scope && !g_str_equal(scope, "0");
	bool filtered = prctl(PR_GET_SECCOMP) != 0;

	say(note_if(filtered), "seccomp",
	    "If the trial below fails, widen the filter; systemd's @system-service is enough.",
	    "%s", filtered ? "a filter is in force" : "no filter");
	say(note_if(restricted), "ptrace",
	    g_strcmp0(scope, "3") == 0
		    ? "No process can be looked into until a reboot; use MNTHREAD_STATS."
		    : "Run stat, top, threads and dump with sudo or CAP_SYS_PTRACE.",
	    "%s%s", restricted ? "kernel.yama.ptrace_scope is " : "allowed on your own processes",
	    restricted ? scope : "");
	if (clock)
		say(note_if(!strstr(clock, "tsc") && !g_str_equal(clock, "kvm-clock")),
		    "clock source",
		    "Reading this clock may take a syscall: prefer tsc, or try "
		    "MNTHREAD_CLOCK=coarse.",
		    "%s", clock);
}

static void limit_trial(void *unused G_GNUC_UNUSED)
{
	alarm(TRIAL_SECONDS);
}

/* Runs this command again under the library, and returns that process's stats. */
static json_t *run_trial(const char *library, const char *folder, GError **error)
{
	g_auto(GStrv) environment =
		stats_folder_use(folder, g_environ_setenv(preload_set(g_get_environ(), library),
							  "MNTHREAD_STRICT", "1", TRUE));
	char *self = (char *)preload_own_command();
	g_autofree char *said = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char *[]){self, "doctor", "--start-threads", NULL}, environment,
			  G_SPAWN_LEAVE_DESCRIPTORS_OPEN, limit_trial, NULL, NULL, &said, &status,
			  error))
		return NULL;
	g_autofree char *complaint = text_printable(g_strchomp(g_strdelimit(said, "\n", ' ')));

	if (status != 0) {
		(void)problem(error, "%s",
			      *complaint	    ? complaint
			      : WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
						    : "the program failed");
		return NULL;
	}
	if (*complaint)
		say(LEVEL_NOTE, "messages", "Correct what the library complains of.", "%s",
		    complaint);
	return stats_folder_read(folder, error);
}

static bool check_trial(const char *library)
{
	g_autoptr(GError) error = NULL;
	char *folder = stats_folder_new(&error);
	g_autoptr(json_t) processes = folder ? run_trial(library, folder, &error) : NULL;
	const json_t *stats = json_array_get(processes, 0);
	const char *reason = json_string_value(json_object_get(stats, "inactive_reason"));

	stats_folder_remove(folder);
	if (!stats_number(stats, "active")) {
		g_autofree char *why =
			text_printable(error	? error->message
				       : reason ? reason
						: "the library did not take over the threads");

		say(LEVEL_FAIL, "trial",
		    "Mend any failure above, and unset MNTHREAD_DISABLE if it is set.", "%s", why);
		return false;
	}
	say(LEVEL_OK, "trial", NULL, "%lld threads ran M:N",
	    stats_number(stats, "threads_created_total"));
	say(LEVEL_OK, "workers", NULL,
	    "%lld of %ld CPUs, given affinity, cgroup quota and MNTHREAD_WORKERS",
	    stats_number(stats, "workers"), sysconf(_SC_NPROCESSORS_ONLN));
	return true;
}

int command_doctor(int argc G_GNUC_UNUSED, char **argv)
{
	g_autofree char *wanted = NULL;
	gboolean start_threads = FALSE;
	const GOptionEntry entries[] = {PRELOAD_LIBRARY_OPTION(&wanted),
					{"start-threads", 0, G_OPTION_FLAG_HIDDEN,
					 G_OPTION_ARG_NONE, &start_threads, NULL, NULL},
					{0}};
	GOptionContext *context = g_option_context_new(NULL);
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(context, "Checks whether programs can run M:N here.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (*arguments_parse(context, argv))
		errx(EXIT_USAGE, "doctor takes no operands");
	if (start_threads) {
		errno = probe_threads();
		if (errno)
			err(EXIT_FAILURE, "cannot start threads");
		return EXIT_SUCCESS;
	}

	signal(SIGCHLD, SIG_DFL);
	check_versions();
	for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
		check_feature(&features[i]);
	check_limits();
	check_settings();

	g_autofree char *library = preload_find_library(wanted, &error);

	say(library ? LEVEL_OK : LEVEL_FAIL, "library",
	    "Install libmnthread, or name it with --library.", "%s",
	    library ? library : error->message);
	bool works = library && check_trial(library);

	printf("\nPrograms %s run M:N here.\n", works ? "can" : "cannot");
	return works ? EXIT_SUCCESS : EXIT_FAILURE;
}
