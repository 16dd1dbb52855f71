/* Waits for asynchronous I/O. They are real calls, but for the signal mask, which is ours. */
#include "preload/linux/calls.h"
#include "preload/linux/real_call.h"
#include "x86/user_memory.h"

enum { ENTER_WAITS = 1, ENTER_EXTENDED = 8, ENTER_REGISTERED_ARGUMENT = 64 };

long serve_io_pgetevents(struct call *call)
{
	long error = temporary_mask_begin_packed((void *)call->arg[5]);

	call->arg[5] = 0;
	return error ?: temporary_mask_end(real_call(call, WILL_BLOCK));
}

long serve_io_uring_enter(struct call *call)
{
	struct {
		const void *set;
		uint32_t size, shortest_wait;
		const void *timeout;
	} extended;
	const void *set = (void *)call->arg[4];
	size_t size = call->arg[5];
	long flags = call->arg[3];

	if (!set || !(flags & ENTER_WAITS) || flags & ENTER_REGISTERED_ARGUMENT)
		return serve_pinning(call);
	if (!(flags & ENTER_EXTENDED)) {
		call->arg[4] = 0;
	} else if (size == sizeof extended && user_copy(&extended, set, sizeof extended)) {
		set = extended.set;
		size = extended.size;
		extended.set = NULL;
		call->arg[4] = (long)&extended;
	} else {
		return serve_pinning(call);
	}
	return temporary_mask_begin(set, size) ?: temporary_mask_end(serve_pinning(call));
}
