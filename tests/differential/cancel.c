/* Steps that cancel a thread before, as, or after it starts to wait. */
#include "tests/differential/program.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

enum wait { READ, WRITE, POLL, EPOLL, SLEEP, SEMAPHORE, CONDITION, SIGNAL, SPIN, DEFERRED, WAITS };

struct victim {
	enum wait wait;
	int fds[2], poller;
	sem_t started, released;
	pthread_mutex_t mutex;
	pthread_cond_t never;
	long trail; /* a digit for each thing that it did */
};

static void inner_cleanup(void *argument)
{
	struct victim *victim = argument;
	victim->trail = victim->trail * 10 + 1;
	MUST(pthread_mutex_unlock(&victim->mutex) == 0); /* it checks that this thread owns it */
}

static void outer_cleanup(void *argument)
{
	struct victim *victim = argument;
	/* It is not cancelled twice, though since glibc 2.41 a late SIGCANCEL may interrupt. */
	MUST(usleep(1) == 0 || errno == EINTR);
	victim->trail = victim->trail * 10 + 2;
}

static void wait_once(struct victim *victim)
{
	static char bytes[100000];
	sigset_t set;
	switch (victim->wait) {
	case READ:
		MUST(read(victim->fds[0], bytes, 1) == 1);
		break;
	case WRITE:
		MUST(write(victim->fds[0], bytes, sizeof bytes) > 0);
		break;
	case POLL:
		poll(&(struct pollfd){victim->fds[0], POLLIN, 0}, 1, -1);
		break;
	case EPOLL:
		epoll_wait(victim->poller, &(struct epoll_event){0}, 1, -1);
		break;
	case SLEEP:
		sleep(1000);
		break;
	case SEMAPHORE:
		sem_wait(&victim->released);
		break;
	case CONDITION:
		for (;;)
			pthread_cond_wait(&victim->never, &victim->mutex);
	case SIGNAL:
		sigemptyset(&set);
		sigaddset(&set, SIGUSR2);
		sigwaitinfo(&set, NULL);
		break;
	case SPIN:
		pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
		for (;;)
			__asm__ volatile("");
	default:
		MUST(sem_wait(&victim->released) == 0);
		victim->trail = 3;
		pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
		pthread_testcancel();
		MUST(!"it survives");
	}
}

static void *suffer(void *argument)
{
	struct victim *victim = argument;
	if (victim->wait == DEFERRED)
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	MUST(pthread_mutex_lock(&victim->mutex) == 0);
	pthread_cleanup_push(outer_cleanup, victim);
	pthread_cleanup_push(inner_cleanup, victim);
	MUST(sem_post(&victim->started) == 0);
	for (;;)
		wait_once(victim);
	pthread_cleanup_pop(0);
	pthread_cleanup_pop(0);
	return NULL;
}

static void cancel(void)
{
	struct victim victim = {.wait = choose(WAITS),
				.poller = epoll_create1(0),
				.mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
				.never = PTHREAD_COND_INITIALIZER};
	sem_init(&victim.started, 0, 0);
	sem_init(&victim.released, 0, 0);
	MUST(victim.poller >= 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, victim.fds) == 0);
	pthread_t thread;
	MUST(pthread_create(&thread, NULL, suffer, &victim) == 0);
	MUST(choose(3) == 0 || sem_wait(&victim.started) == 0);
	dawdle();
	MUST(pthread_cancel(thread) == 0);
	dawdle();
	MUST(victim.wait != DEFERRED || sem_post(&victim.released) == 0);
	join_expecting(thread, PTHREAD_CANCELED);
	MUST(victim.trail == (victim.wait == DEFERRED ? 312 : 12));
	MUST(pthread_mutex_destroy(&victim.mutex) == 0 && pthread_cond_destroy(&victim.never) == 0);
	MUST(close(victim.fds[0]) == 0 && close(victim.fds[1]) == 0 && close(victim.poller) == 0);
}

const struct operation cancel_operations[] = {
	{"cancel", SOLO, 10, cancel},
	{0},
};
