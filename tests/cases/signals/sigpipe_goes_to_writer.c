/* SIGPIPE goes to the thread that wrote, before the write returns. It stays pending there if
 * blocked, and MSG_NOSIGNAL suppresses it. */
#include "tests/cases/case.h"

static __thread volatile int calls;
static void handler(int sig)
{
	calls++;
}
static void *body(void *arg)
{
	int fds[2], kind = (long)arg % 2 ? PIPE : UNIX_SOCKET;
	open_stream(kind, fds);
	OK(close(fds[0]));
	FAILS(write(fds[1], "x", 1), EPIPE);
	CHECK(calls == 1);
	if (kind != PIPE)
		FAILS(send(fds[1], "x", 1, MSG_NOSIGNAL), EPIPE);
	mask(SIG_BLOCK, SIGPIPE);
	FAILS(write(fds[1], "x", 1), EPIPE);
	reschedule(0);
	CHECK(calls == 1 && is_pending(SIGPIPE));
	mask(SIG_UNBLOCK, SIGPIPE);
	CHECK(calls == 2);
	return NULL;
}

static void die_by_default(void)
{
	on_signal(SIGPIPE, SIG_DFL, 0);
	join(spawn(body, 0));
}

int main(void)
{
	on_signal(SIGPIPE, handler, 0);
	run_all(16, body);
	CHECK(calls == 0 && in_child(die_by_default) == -SIGPIPE);
}
