/* exec from a secondary thread keeps the pid, that thread's signal mask and ignored signals,
 * and passes on no descriptor or timer signal that the program did not ask for. */
#include "tests/cases/case.h"

static int fds[2];

static void *bystander(void *arg)
{
	if ((long)arg % 4)
		get_byte(fds[0]);
	for (;;) {
	}
	return NULL;
}

static void *execer(void *arg)
{
	char pid[16];
	sigset_t set = only(SIGUSR2);
	snprintf(pid, sizeof pid, "%d", getpid());
	OK(pthread_sigmask(SIG_SETMASK, &set, NULL));
	sleep_ms(50);
	execle("/proc/self/exe", "exec_from_thread", pid, NULL, (char *[]){NULL});
	CHECK(!"exec returned");
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc == 2) {
		CHECK(getpid() == atoi(argv[1]) && gettid() == getpid());
		burn_ms(50);
		for (int sig = 1; sig <= SIGRTMAX; sig++)
			CHECK(is_blocked(sig) == (sig == SIGUSR2));
		CHECK(signal(SIGURG, SIG_DFL) == SIG_IGN);
		for (int fd = 3; fd < 65536; fd++)
			FAILS(fcntl(fd, F_GETFD), EBADF);
		return 0;
	}
	pthread_t threads[16];
	closefrom(3);
	OK(pipe2(fds, O_CLOEXEC));
	signal(SIGURG, SIG_IGN);
	spawn_all(threads, 16, bystander);
	join(spawn(execer, 0));
	return 1;
}
