/* A signal that another process aims at the main thread reaches it after calls that tie it to a
 * kernel thread, however it waits; and one that it blocks stays pending. */
#include "tests/cases/case.h"

enum { TIMER_SLACK, FAILED_CALL, FORK, TIES };
enum { SPINNING, ON_SEMAPHORE, IN_READ, WAITS };

static int tie, way, ready[2], pipe_ends[2];
static pid_t handled_by;
static sem_t handled;

static void note_thread(int sig)
{
	STORE(handled_by, gettid());
	OK(sem_post(&handled));
	put_byte(pipe_ends[1], 'x');
}

static void *nothing(void *arg)
{
	return NULL;
}

static void send_when_ready(pid_t target)
{
	get_byte(ready[0]);
	sleep_ms(30);
	OK(tgkill(target, target, SIGUSR2) || tgkill(target, target, SIGUSR1));
}

static void receive(void)
{
	pid_t self = getpid();
	OK(sem_init(&handled, 0, 0) || pipe(pipe_ends));
	on_signal(SIGUSR1, note_thread, SA_RESTART);
	join(spawn(nothing, 0));
	mask(SIG_BLOCK, SIGUSR2);
	if (tie == TIMER_SLACK) {
		OK(prctl(PR_SET_TIMERSLACK, 12345));
	} else if (tie == FAILED_CALL) {
		CHECK(unshare(-1) == -1);
	} else if (checked_fork() == 0) {
		send_when_ready(self);
		_exit(0);
	}

	put_byte(ready[1], 'x');
	while (!LOAD(handled_by)) {
		if (way == ON_SEMAPHORE)
			sem_wait(&handled);
		else if (way == IN_READ)
			get_byte(pipe_ends[0]);
	}
	CHECK(handled_by == self && is_pending(SIGUSR2));
	_exit(0);
}

int main(void)
{
	OK(pipe(ready));
	for (tie = 0; tie < TIES; tie++) {
		for (way = 0; way < WAITS; way++) {
			pid_t child = checked_fork();
			if (child == 0)
				receive();
			if (tie != FORK)
				send_when_ready(child);
			OK(reap(child));
		}
	}
}
