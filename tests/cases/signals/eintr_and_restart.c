/* A handler interrupts every blocking call with EINTR. With SA_RESTART, read, sem_wait and flock
 * carry on, while poll, nanosleep and epoll_wait still fail. */
#include "tests/cases/case.h"
#include <sys/epoll.h>
#include <sys/file.h>

enum { READ, SEM_WAIT, FLOCK, POLL, NANOSLEEP, EPOLL_WAIT, CALLS, N = 3 * CALLS };
static int fds[2], restart, done[N];
static char *path;
static sem_t sem;

static void handler(int sig)
{
}

static void *body(void *arg)
{
	int call = (long)arg % CALLS, file = open(path, O_RDONLY), result = 0;
	struct timespec time = {20, 0};
	struct epoll_event event;
	char byte;
	switch (call) {
	case READ:
		result = read(fds[0], &byte, 1);
		break;
	case SEM_WAIT:
		result = sem_wait(&sem);
		break;
	case FLOCK:
		result = flock(file, LOCK_SH);
		break;
	case POLL:
		result = poll(NULL, 0, -1);
		break;
	case NANOSLEEP:
		result = nanosleep(&time, &time);
		break;
	case EPOLL_WAIT:
		result = epoll_wait(epoll_create1(0), &event, 1, -1);
		break;
	}
	CHECK(restart && call < POLL ? result >= 0 : result == -1 && errno == EINTR);
	CHECK(call != NANOSLEEP || (time.tv_sec >= 5 && time.tv_sec <= 20));
	OK(close(file));
	STORE(done[(long)arg], 1);
	return NULL;
}

int main(void)
{
	int lock = open(path = temp_path(0), O_RDWR | O_CREAT, 0600);
	OK(flock(lock, LOCK_EX));
	OK(pipe(fds));
	OK(sem_init(&sem, 0, 0));
	for (restart = 0; restart < 2; restart++) {
		pthread_t threads[N];
		memset(done, 0, sizeof done);
		on_signal(SIGUSR1, handler, restart ? SA_RESTART : 0);
		spawn_all(threads, N, body);
		settle();
		for (int i = 0; i < N; i++) /* repeated, in case the thread had not blocked yet */
			AWAIT((pthread_kill(threads[i], SIGUSR1),
			       LOAD(done[i]) || (restart && i % CALLS < POLL)));
		if (restart) {
			settle();
			OK(flock(lock, LOCK_UN));
			for (int i = 0; i < N / CALLS; i++) {
				put_byte(fds[1], 'x');
				OK(sem_post(&sem));
			}
		}
		join_all(threads, N);
	}
	OK(unlink(path));
}
