#include "preload/syscall_table.h"

#include "preload/conditions.h"
#include "preload/interpose.h"
#include "preload/linux/calls.h"
#include "preload/linux/descriptor.h"
#include "preload/linux/own_descriptors.h"
#include "preload/linux/real_call.h"
#include "preload/linux/time.h"

enum { FD = 1, NEW = 2, TIMED = 4 };

static long serve_handed(struct call *call)
{
	return real_call(call, MAY_BLOCK);
}

static long serve_waits(struct call *call)
{
	return real_call(call, WILL_BLOCK);
}

static long serve_passes(struct call *call)
{
	return plain_call(call);
}

#define HANDED(number, name, flags) SERVED(number, name, flags, handed)
#define WAITS(number, name, flags) SERVED(number, name, flags, waits)
#define PASSES(number, name, flags) SERVED(number, name, flags, passes)
#define PINS(number, name, flags) SERVED(number, name, flags, pinning)

serve_fn *const syscall_shortcuts[SYSCALL_LIMIT] = {
#define SERVED(number, name, flags, how) [number] = (flags) ? NULL : serve_##how,
#include "preload/syscalls.def"
#undef SERVED
};

static const struct {
	serve_fn *serve;
	int flags;
} table[SYSCALL_LIMIT] = {
#define SERVED(number, name, flags, how) [number] = {serve_##how, flags},
#include "preload/syscalls.def"
#undef SERVED
};

static long serve_unlisted(struct call *call)
{
	if (call->nr < REQUEST_PIN || call->nr > REQUEST_CONDITIONS_LEAVE)
		return serve_pinning(call);
	if (call->nr == REQUEST_NOTHING)
		return 0;
	return call->nr < REQUEST_NOTHING ? serve_request(call) : serve_condition_request(call);
}

long syscall_serve_with_checks(struct call *call)
{
	if (unlikely((unsigned long)call->nr >= SYSCALL_LIMIT || !table[call->nr].serve))
		return serve_unlisted(call);
	int flags = table[call->nr].flags;

	if (flags & FD && is_own_descriptor((int)call->arg[0]))
		call->arg[0] = -1;
	if (flags == FD)
		return table[call->nr].serve(call);
	long result = table[call->nr].serve(call);

	if (flags & NEW && result >= 0)
		descriptor_opened((int)result, FILE_UNKNOWN, NOT_EXCLUSIVE);
	if (flags & TIMED)
		time_has_passed();
	return result;
}
