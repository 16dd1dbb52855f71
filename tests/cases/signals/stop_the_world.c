/* A garbage collector's pause: each thread is signalled, reports from a handler running on its
 * own stack, and stays in sigsuspend until it is resumed. */
#include "tests/cases/case.h"

enum { N = 18, PAUSES = 15 };
static __thread char *stack_top;
static sem_t acknowledged, finish;
static int started, stop;
static long progress;

static void on_resume(int sig)
{
}

static void on_suspend(int sig)
{
	int saved = errno;
	sigset_t set = only(SIGPWR);
	CHECK((char *)&set < stack_top && (char *)&set > stack_top - (1 << 20));
	OK(sem_post(&acknowledged));
	FAILS(sigsuspend(&set), EINTR);
	OK(sem_post(&acknowledged));
	errno = saved;
}

static void *mutator(void *arg)
{
	stack_top = __builtin_frame_address(0);
	ADD(started, 1);
	while (!LOAD(stop)) {
		ADD(progress, 1);
		if ((long)arg % 3 == 1)
			usleep(500);
		if ((long)arg % 3 == 2)
			sem_wait(&finish);
	}
	return NULL;
}

static void signal_everyone(pthread_t *threads, int sig)
{
	for (int i = 0; i < N; i++)
		OK(pthread_kill(threads[i], sig));
	for (int i = 0; i < N; i++)
		OK(sem_wait(&acknowledged));
}

int main(void)
{
	pthread_t threads[N];
	OK(sem_init(&acknowledged, 0, 0) || sem_init(&finish, 0, 0));
	on_signal(SIGPWR, on_suspend, SA_RESTART);
	on_signal(SIGXCPU, on_resume, SA_RESTART);
	mask(SIG_BLOCK, SIGXCPU);
	spawn_all(threads, N, mutator);
	AWAIT(LOAD(started) == N);
	for (int pause = 0; pause < PAUSES; pause++) {
		signal_everyone(threads, SIGPWR);
		long before = LOAD(progress);
		sleep_ms(3);
		CHECK(LOAD(progress) == before);
		signal_everyone(threads, SIGXCPU);
		AWAIT(LOAD(progress) != before);
	}
	STORE(stop, 1);
	for (int i = 0; i < N; i++)
		OK(sem_post(&finish));
	join_all(threads, N);
}
