/* system, popen, posix_spawn and vfork work from many threads at once, and a child that shares
 * the parent's memory leaves the parent's signal mask and handlers alone. */
#include "tests/cases/case.h"
#include <spawn.h>

static int handled;
static void handler(int sig)
{
	ADD(handled, 1);
}

static void *body(void *arg)
{
	char *argv[] = {"sh", "-c", "exit 5", NULL}, line[16];
	pid_t child;
	CHECK(WEXITSTATUS(system("exit 3")) == 3);

	FILE *output = popen("echo hello", "re");
	CHECK(output && fgets(line, sizeof line, output) && !strcmp(line, "hello\n"));
	OK(pclose(output));

	OK(posix_spawn(&child, "/bin/sh", NULL, NULL, argv, environ));
	CHECK(reap(child) == 5);
	CHECK(posix_spawn(&child, "/no/such/program", NULL, NULL, argv, environ) == ENOENT);

	if ((child = vfork()) == 0) {
		signal(SIGUSR1, SIG_DFL);
		mask(SIG_BLOCK, SIGUSR1);
		execv("/bin/sh", argv);
		_exit(127);
	}
	CHECK(reap(child) == 5 && !is_blocked(SIGUSR1) && !is_blocked(SIGCHLD));
	OK(raise(SIGUSR1));
	return NULL;
}

int main(void)
{
	on_signal(SIGUSR1, handler, 0);
	run_all(16, body);
	CHECK(handled == 16);
}
