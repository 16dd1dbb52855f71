/* Steps that make child processes while the other threads carry on. */
#include "tests/differential/program.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

static int reap(pid_t child)
{
	int status;
	MUST(child > 0 && waitpid(child, &status, 0) == child);
	return status;
}

/* The child starts threads of its own, and must get the answer that its parent gets. */
static void fork_and_compute(void)
{
	int fds[2];
	uint64_t seed = self->plot, answer;
	sigset_t mask;
	MUST(pipe(fds) == 0);
	pid_t child = fork();
	if (child == 0) {
		MUST(gettid() == getpid() && pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
		MUST(sigismember(&mask, SIGPIPE) && !sigismember(&mask, SIGTERM));
		answer = run_tree(seed);
		MUST(write(fds[1], &answer, sizeof answer) == sizeof answer);
		_exit(0);
	}
	MUST(close(fds[1]) == 0 && read(fds[0], &answer, sizeof answer) == sizeof answer);
	MUST(answer == run_tree(seed) && reap(child) == 0 && close(fds[0]) == 0);
}

static void fork_and_kill(void)
{
	int number = choose(2) ? SIGTERM : SIGKILL;
	sem_t *cues = mmap(NULL, 2 * sizeof *cues, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	MUST(cues != MAP_FAILED && sem_init(&cues[0], 1, 0) == 0 && sem_init(&cues[1], 1, 0) == 0);
	pid_t child = fork();
	if (child == 0) {
		MUST(sem_wait(&cues[0]) == 0 && sem_post(&cues[1]) == 0);
		for (;;)
			pause();
	}
	dawdle();
	MUST(child > 0 && sem_post(&cues[0]) == 0 && sem_wait(&cues[1]) == 0);
	MUST(kill(child, number) == 0 && reap(child) == number);
	MUST(munmap(cues, 2 * sizeof *cues) == 0);
}

static void execute(void)
{
	int code = choose(100);
	char command[16], *words[] = {"/bin/sh", "-c", command, NULL};
	snprintf(command, sizeof command, "exit %d", code);
	pid_t child;
	if (choose(2)) {
		MUST(posix_spawn(&child, words[0], NULL, NULL, words, environ) == 0);
	} else if ((child = vfork()) == 0) {
		execv(words[0], words);
		_exit(127);
	}
	MUST(reap(child) == W_EXITCODE(code, 0));
}

const struct operation process_operations[] = {
	{"fork", SOLO, 2, fork_and_compute},
	{"fork-kill", SOLO, 1, fork_and_kill},
	{"exec", SOLO, 1, execute},
	{0},
};
