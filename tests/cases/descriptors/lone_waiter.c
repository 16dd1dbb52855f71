/* A thread that has long been the only one to run still waits as any other does: it holds nobody
 * up, and a signal, a time-out, a second reader and a cancellation all take effect. */
#include "tests/cases/case.h"

#include <sys/epoll.h>

enum way { BY_READ, BY_POLL, BY_EPOLL, WAYS };
enum ending { SIGNAL, RESTART, TIME_OUT, SECOND_READER, CANCEL, ENDINGS };
enum { ROUNDS = 40, BRIEFLY_MS = 20 };

static enum way way;
static enum ending ending;
static int peer, poller, handled, conversed;

static void note_signal(int number)
{
	(void)number;
	ADD(handled, 1);
}

static void echo_slowly(int fd)
{
	for (char byte; read(fd, &byte, 1) == 1; put_byte(fd, byte))
		usleep(100);
	_exit(0);
}

/* Returns the byte, 0 after `ms`, or -errno. */
static int receive(int ms)
{
	char byte;
	int ready = way == BY_POLL    ? poll(&(struct pollfd){peer, POLLIN, 0}, 1, ms)
		    : way == BY_EPOLL ? epoll_wait(poller, &(struct epoll_event){0}, 1, ms)
				      : 1;
	if (ready <= 0)
		return ready ? -errno : 0;
	return read(peer, &byte, 1) == 1 ? byte : errno == EAGAIN ? 0 : -errno;
}

static void *converse(void *unused)
{
	for (int round = 1; round <= ROUNDS; round++) {
		put_byte(peer, (char)round);
		CHECK(receive(-1) == round);
	}
	STORE(conversed, 1);
	if (ending != TIME_OUT)
		return (void *)(long)receive(-1);
	OK(setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, BRIEFLY_MS * 1000L},
		      sizeof(struct timeval)));
	int64_t began = now_ms();
	CHECK(receive(BRIEFLY_MS) == 0 && now_ms() - began >= BRIEFLY_MS / 2);
	return unused;
}

static void *read_too(void *unused)
{
	(void)unused;
	return (void *)(long)get_byte(peer);
}

static void end_the_wait(pthread_t waiter)
{
	if (ending == SIGNAL || ending == RESTART) {
		OK(pthread_kill(waiter, SIGUSR1));
		AWAIT(LOAD(handled));
	}
	if (ending == SIGNAL || (ending == RESTART && way != BY_READ)) {
		CHECK(join(waiter) == (void *)-EINTR);
	} else if (ending == RESTART) {
		put_byte(peer, 'r');
		CHECK(join(waiter) == (void *)'r');
	} else if (ending == SECOND_READER) {
		pthread_t second = spawn(read_too, 0);
		sleep_ms(BRIEFLY_MS);
		CHECK(write(peer, "ss", 2) == 2);
		CHECK(join(waiter) == (void *)'s' && join(second) == (void *)'s');
	} else if (ending == CANCEL) {
		OK(pthread_cancel(waiter));
		CHECK(join(waiter) == PTHREAD_CANCELED);
	} else {
		CHECK(!join(waiter));
	}
}

static void try_once(void)
{
	int pair[2], status;
	OK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	pid_t child = checked_fork();
	close(pair[child != 0]);
	if (!child)
		echo_slowly(pair[1]);
	peer = pair[0];
	CHECK((poller = epoll_create1(0)) >= 0);
	OK(epoll_ctl(poller, EPOLL_CTL_ADD, peer, &(struct epoll_event){.events = EPOLLIN}));
	on_signal(SIGUSR1, note_signal, ending == RESTART ? SA_RESTART : 0);
	handled = conversed = 0;

	pthread_t waiter = spawn(converse, 0);
	while (!LOAD(conversed))
		sleep_ms(BRIEFLY_MS); /* seldom, so as to leave it alone */
	sleep_ms(BRIEFLY_MS);
	end_the_wait(waiter);
	OK(close(poller) || close(peer));
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
	for (ending = SIGNAL; ending < ENDINGS; ending++)
		for (way = BY_READ; way < WAYS; way++)
			try_once();
}
