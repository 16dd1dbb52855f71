/*
 * Runs a command, under the same pid, as if on a more limited system. It only takes things away,
 * and only from that command and its children. tests/systems/run has the useful combinations.
 */
#include <elf.h>
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OWN_FAILURE = 125, HWCAP2_FSGSBASE_BIT = 1 << 1 };

static const char usage[] =
	"usage: confine [OPTION...] COMMAND [ARGUMENT...]\n"
	"  --fail CALL=ERRNO     make a syscall fail; ERRNO is a number\n"
	"  --fail CALL:N=V=ERRNO only if argument N, counted from 0, is V\n"
	"  --fail CALL:N&V=ERRNO only if it has all the bits of V\n"
	"  --allow CALL,...      kill the process at any other syscall; unknown names are ignored\n"
	"  --no-proc             hide /proc (needs root)\n"
	"  --no-fsgsbase         clear its bit in the command's AT_HWCAP2, until it executes "
	"another\n"
	"  --user NAME           run as that user (needs root)\n"
	"  --env NAME=VALUE      set a variable for the command alone\n";

static void require(bool succeeded, const char *what)
{
	if (!succeeded)
		err(OWN_FAILURE, "%s", what);
}

static void require_seccomp(int result, const char *what)
{
	errno = -result;
	require(result == 0, what);
}

static scmp_filter_ctx new_filter(uint32_t default_action)
{
	scmp_filter_ctx filter = seccomp_init(default_action);
	require(filter, "seccomp_init");
	return filter;
}

static void add_failure(scmp_filter_ctx filter, const char *rule)
{
	char name[64] = "", *rest = (char *)rule + strcspn(rule, ":=");
	snprintf(name, sizeof name, "%.*s", (int)(rest - rule), rule);
	int number = seccomp_syscall_resolve_name(name);
	if (number == __NR_SCMP_ERROR)
		errx(OWN_FAILURE, "'%s' is not a syscall that libseccomp knows", name);

	/* The arguments that select a feature are ints, whose upper halves mean nothing. */
	struct scmp_arg_cmp test = {.op = SCMP_CMP_MASKED_EQ};
	bool conditional = *rest == ':';
	if (conditional) {
		test.arg = strtoul(rest + 1, &rest, 10);
		char relation = *rest;
		if (relation == '=' || relation == '&')
			test.datum_b = strtoul(rest + 1, &rest, 0);
		test.datum_a = relation == '&' ? test.datum_b : UINT32_MAX;
	}
	long error = *rest == '=' ? strtol(rest + 1, &rest, 10) : 0;
	if (*rest || error < 1 || error > 4095)
		errx(OWN_FAILURE, "cannot understand '%s'\n%s", rule, usage);
	require_seccomp(
		seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(error), number, conditional, &test),
		rule);
}

static void allow(scmp_filter_ctx filter, char *names)
{
	for (char *name; (name = strtok_r(names, ", \n", &names));) {
		int number = seccomp_syscall_resolve_name(name);
		if (number >= 0)
			require_seccomp(seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0), name);
	}
}

static void load(scmp_filter_ctx filter)
{
	/* As under Docker and systemd, root is spared no_new_privs. */
	require_seccomp(seccomp_attr_set(filter, SCMP_FLTATR_CTL_NNP, geteuid() != 0), "seccomp");
	require_seccomp(seccomp_load(filter), "loading the seccomp filter");
}

static void hide_proc(void)
{
	require(unshare(CLONE_NEWNS) == 0, "making a mount namespace");
	require(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0, "making mounts private");
	require(mount("none", "/proc", "tmpfs", MS_RDONLY, "mode=555") == 0, "covering /proc");
}

static void become(const char *name)
{
	struct passwd *user = getpwnam(name);
	if (!user)
		errx(OWN_FAILURE, "there is no user '%s'", name);
	require(setgroups(0, NULL) == 0 && setgid(user->pw_gid) == 0 && setuid(user->pw_uid) == 0,
		"changing user");
}

static long peek(pid_t target, const long *address)
{
	errno = 0;
	long word = ptrace(PTRACE_PEEKDATA, target, address, 0);
	require(errno == 0, "reading the command's stack");
	return word;
}

/* A new program's stack holds argc, then argv and envp with a null after each, then auxv. */
static void edit_auxv_at_exec(pid_t target)
{
	int status;
	while (waitpid(target, &status, 0) == target && WIFSTOPPED(status) &&
	       status >> 16 != PTRACE_EVENT_EXEC)
		ptrace(PTRACE_CONT, target, 0, WSTOPSIG(status));
	struct user_regs_struct registers;
	require(ptrace(PTRACE_GETREGS, target, 0, &registers) == 0, "stopping the command");
	long *word = (long *)registers.rsp;
	word += peek(target, word) + 2;
	while (peek(target, word++))
		continue;
	for (; peek(target, word) != AT_NULL; word += 2)
		if (peek(target, word) == AT_HWCAP2)
			require(ptrace(PTRACE_POKEDATA, target, word + 1,
				       peek(target, word + 1) & ~HWCAP2_FSGSBASE_BIT) == 0,
				"editing auxv");
	ptrace(PTRACE_DETACH, target, 0, 0);
}

/* The tracer is a grandchild, so that the command starts with no child to wait for. */
static void hide_fsgsbase(void)
{
	int attached[2];
	pid_t target = getpid();
	require(pipe(attached) == 0, "pipe");
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* for Yama, where there is one */
	pid_t child = fork();
	if (child == 0) {
		if (fork() == 0) {
			require(ptrace(PTRACE_SEIZE, target, 0,
				       PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL) == 0,
				"ptrace");
			require(write(attached[1], "", 1) == 1, "write");
			edit_auxv_at_exec(target);
		}
		_exit(0);
	}
	close(attached[1]);
	require(child > 0 && waitpid(child, NULL, 0) == child, "fork");
	if (read(attached[0], &(char){0}, 1) != 1)
		errx(OWN_FAILURE, "cannot trace the command to hide FSGSBASE");
	close(attached[0]);
	prctl(PR_SET_PTRACER, 0);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"fail", required_argument, NULL, 'f'},
						{"allow", required_argument, NULL, 'a'},
						{"no-proc", no_argument, NULL, 'p'},
						{"no-fsgsbase", no_argument, NULL, 'g'},
						{"user", required_argument, NULL, 'u'},
						{"env", required_argument, NULL, 'e'},
						{0}};
	scmp_filter_ctx failures = NULL, allowed = NULL;
	const char *user = NULL;
	bool no_fsgsbase = false;
	for (int option; (option = getopt_long(argc, argv, "+", options, NULL)) != -1;) {
		switch (option) {
		case 'f':
			add_failure(failures = failures ?: new_filter(SCMP_ACT_ALLOW), optarg);
			break;
		case 'a':
			allow(allowed = allowed ?: new_filter(SCMP_ACT_KILL_PROCESS), optarg);
			break;
		case 'p':
			hide_proc();
			break;
		case 'g':
			no_fsgsbase = true;
			break;
		case 'u':
			user = optarg;
			break;
		case 'e':
			require(putenv(optarg) == 0, optarg);
			break;
		default:
			optind = argc;
		}
		if (option == '?')
			break;
	}
	if (optind >= argc) {
		fputs(usage, stderr);
		return OWN_FAILURE;
	}
	if (no_fsgsbase)
		hide_fsgsbase();
	if (user)
		become(user);
	if (failures)
		load(failures);
	if (allowed)
		load(allowed);
	execvp(argv[optind], argv + optind);
	err(OWN_FAILURE, "%s", argv[optind]);
}
