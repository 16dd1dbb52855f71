/* A signal sent to the process goes to the only thread that has it unblocked, even if that thread
 * is asleep. While every thread blocks it, it stays pending and its default action is not taken. */
#include "tests/cases/case.h"

enum { N = 16 };
static sem_t finish;
static pid_t chosen_tid, handled_by;

static void handler(int sig)
{
	STORE(handled_by, gettid());
}

static void *bystander(void *arg)
{
	OK(sem_wait(&finish)); /* EINTR here would be a signal on the wrong thread */
	return NULL;
}

static void *chosen(void *arg)
{
	sigset_t none;
	sigemptyset(&none);
	STORE(chosen_tid, gettid());
	FAILS(sigsuspend(&none), EINTR);
	CHECK(LOAD(handled_by) == gettid() && is_blocked(SIGTERM));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(sem_init(&finish, 0, 0));
	mask(SIG_BLOCK, SIGTERM);
	spawn_all(threads, N, bystander);

	OK(kill(getpid(), SIGTERM)); /* fatal if anybody takes it now */
	settle();
	on_signal(SIGTERM, handler, 0);
	join(spawn(chosen, 0));

	pthread_t sleeper = spawn(chosen, 0);
	settle();
	pid_t child = checked_fork();
	if (child == 0)
		_exit(kill(getppid(), SIGTERM));
	OK(reap(child));
	join(sleeper);
	for (int i = 0; i < N; i++)
		OK(sem_post(&finish));
	join_all(threads, N);
}
