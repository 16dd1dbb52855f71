/* Child processes, made by two threads while any others are parked. Children keep the preload. */
#include "tests/bench/wide/wide.h"

#include <spawn.h>
#include <sys/wait.h>

static char *const true_command[] = {"/bin/true", NULL};

static void reap(pid_t child)
{
	int status;
	MUST(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void fork_and_exit(struct runner *self)
{
	pid_t child = fork();
	if (child == 0)
		_exit(0);
	reap(child);
}

static void fork_and_execute(struct runner *self)
{
	pid_t child = fork();
	if (child == 0) {
		execv(true_command[0], true_command);
		_exit(127);
	}
	reap(child);
}

static void spawn(struct runner *self)
{
	pid_t child;
	MUST(posix_spawn(&child, true_command[0], NULL, NULL, true_command, environ) == 0);
	reap(child);
}

static void read_from_shell(struct runner *self)
{
	FILE *shell = popen("echo x", "re"); /* NOLINT(cert-env33-c): it is what is measured */
	MUST(shell && fgetc(shell) == 'x' && pclose(shell) == 0);
}

const struct workload process_workloads[] = {
	{"fork", USUAL, REPEAT(fork_and_exit), .active = 2},
	{"fork-exec", FEW, REPEAT(fork_and_execute)},
	{"spawn", USUAL, REPEAT(spawn), .active = 2},
	{"popen", FEW, REPEAT(read_from_shell)},
	{0},
};
