/* io_pgetevents and io_uring_enter wait under the mask that they are given, as ppoll does. */
#include "tests/cases/case.h"
#include <linux/aio_abi.h>
#include <linux/io_uring.h>

static int handled;

static void count(int sig)
{
	handled++;
}

static void send_one(int to_process)
{
	handled = 0;
	OK(to_process ? kill(getpid(), SIGUSR1) : raise(SIGUSR1));
}

static void was_interrupted(long result)
{
	FAILS(result, EINTR);
	CHECK(handled == 1 && is_blocked(SIGUSR1));
}

static void *body(void *to_process)
{
	uint64_t none = 0;
	aio_context_t context = 0;
	struct io_event event;
	struct io_uring_getevents_arg extended = {(uintptr_t)&none, sizeof none};
	int ring = (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});

	if (syscall(SYS_io_setup, 1, &context) != 0)
		SKIP("needs asynchronous I/O");
	send_one(!!to_process);
	was_interrupted(syscall(SYS_io_pgetevents, context, 1L, 1L, &event, NULL,
				(uint64_t[]){(uintptr_t)&none, sizeof none}));
	if (ring < 0)
		return NULL;
	send_one(!!to_process);
	was_interrupted(syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, &none,
				sizeof none));
	send_one(!!to_process);
	was_interrupted(syscall(SYS_io_uring_enter, ring, 0, 1,
				IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG, &extended,
				sizeof extended));
	return NULL;
}

int main(void)
{
	on_signal(SIGUSR1, count, SA_RESTART);
	mask(SIG_BLOCK, SIGUSR1);
	join(spawn(body, 0));
	join(spawn(body, 1));
}
