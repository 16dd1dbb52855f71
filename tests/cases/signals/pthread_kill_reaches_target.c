/* A signal aimed at a thread runs its handler on that thread with the right siginfo, whether
 * the thread is spinning, reading, sleeping, or waiting for a mutex. */
#include "tests/cases/case.h"

enum { N = 24 };
static __thread long me = -1;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static int fds[2], hits[N], stop;
static pid_t tids[N];

static void handler(int sig, siginfo_t *info, void *context)
{
	CHECK(me >= 0 && info->si_pid == getpid() && is_blocked(sig));
	CHECK(info->si_code == (hits[me] < 2 ? SI_TKILL : SI_QUEUE));
	CHECK(hits[me] < 2 || info->si_value.sival_int == me);
	ADD(hits[me], 1);
}

static void *target(void *arg)
{
	me = (long)arg;
	STORE(tids[me], gettid());
	switch (me % 4) {
	case 0:
		while (!LOAD(stop)) {
		}
		break;
	case 1:
		get_byte(fds[0]);
		break;
	case 2:
		while (!LOAD(stop))
			sleep_ms(200);
		break;
	case 3:
		OK(pthread_mutex_lock(&held));
		OK(pthread_mutex_unlock(&held));
		break;
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pipe(fds));
	on_siginfo(SIGUSR1, handler, SA_RESTART);
	OK(pthread_mutex_lock(&held));
	spawn_all(threads, N, target);
	for (int round = 0; round < 3; round++) {
		for (int i = 0; i < N; i++) {
			AWAIT(LOAD(tids[i]));
			if (round == 0)
				OK(pthread_kill(threads[i], SIGUSR1));
			else if (round == 1)
				OK(tgkill(getpid(), tids[i], SIGUSR1));
			else
				OK(pthread_sigqueue(threads[i], SIGUSR1,
						    (union sigval){.sival_int = i}));
		}
		for (int i = 0; i < N; i++)
			AWAIT(LOAD(hits[i]) == round + 1);
	}
	STORE(stop, 1);
	OK(pthread_mutex_unlock(&held));
	for (int i = 0; i < N; i++)
		put_byte(fds[1], 'x');
	join_all(threads, N);
}
