/*
 * Affinity and priorities. The kernel keeps them per kernel thread, so a thread whose own differ
 * from the pool's is pinned. The call is tried on a home first and the outcome compared, which
 * spares us the kernel's rules, and pins nobody for a call that fails or changes nothing.
 */
#include <sys/resource.h>

#include "core/monitor.h"
#include "core/pin.h"
#include "preload/linux/calls.h"

enum { IOPRIO_OF_THREAD = 1, AFFINITY_WORDS = 16, ATTRIBUTE_WORDS = 7 };

struct settings {
	uint64_t words[AFFINITY_WORDS];
	long results[2];
};

/* The argument that names a thread of ours, or NULL if the call is about anything else. */
static long *thread_argument(struct call *call)
{
	long *tid = &call->arg[0];

	if (call->nr == SYS_setpriority || call->nr == SYS_getpriority)
		tid = (int)call->arg[0] == PRIO_PROCESS ? &call->arg[1] : NULL;
	if (call->nr == SYS_ioprio_set || call->nr == SYS_ioprio_get)
		tid = (int)call->arg[0] == IOPRIO_OF_THREAD ? &call->arg[1] : NULL;
	return tid && ((int)*tid == 0 || tid_is_ours((int)*tid)) ? tid : NULL;
}

long serve_get_scheduling(struct call *call)
{
	long *tid = thread_argument(call);
	bool worker_will_do = at_home() || (!this_thread()->home && this_processor());

	if (tid && !((int)*tid == 0 && worker_will_do) && (*tid = task_stand_in((int)*tid)) < 0)
		return *tid;
	return plain_call(call);
}

static void read_settings(struct settings *settings, long tid, enum pin_cause cause)
{
	*settings = (struct settings){0};
	if (cause == PIN_AFFINITY) {
		/* A mask too large for us to compare counts as different. */
		if (sys(SYS_sched_getaffinity, tid, sizeof settings->words, settings->words) < 0)
			settings->results[0] = tid;
		return;
	}
	sys(SYS_sched_getattr, tid, settings->words, ATTRIBUTE_WORDS * sizeof(uint64_t), 0);
	settings->results[0] = sys(SYS_getpriority, PRIO_PROCESS, tid);
	settings->results[1] = sys(SYS_ioprio_get, IOPRIO_OF_THREAD, tid);
}

static bool differs_from_pool(long tid, enum pin_cause cause)
{
	struct settings own, pools;

	if (this_worker()->confined || scheduler.stopped)
		return true;
	read_settings(&own, tid, cause);
	read_settings(&pools, monitor_tid(), cause);
	return memcmp(&own, &pools, sizeof own) != 0;
}

/* Tries the call on a home that is nobody's yet. */
static long changes_anything(struct call *call, long *tid, enum pin_cause cause)
{
	struct worker *trial = home_start();

	if (!trial)
		return -EAGAIN;
	*tid = trial->tid;
	long result = plain_call(call);

	if (result == 0)
		result = differs_from_pool(trial->tid, cause);
	home_dismiss(trial);
	return result;
}

long serve_set_scheduling(struct call *call)
{
	enum pin_cause cause = call->nr == SYS_sched_setaffinity ? PIN_AFFINITY : PIN_PRIORITY;
	long *argument = thread_argument(call);

	if (!argument)
		return plain_call(call);
	long tid = (int)*argument, result = task_stand_in(tid);
	bool own = tid == 0 || tid == this_thread()->tid;

	if (result == monitor_tid() && (result = changes_anything(call, argument, cause)) <= 0)
		return result;
	if (result < 0 || (result = task_home(tid)) < 0)
		return result;
	long real = result;

	*argument = own && at_home() ? 0 : real;
	if ((result = plain_call(call)) < 0)
		return result;
	if (differs_from_pool(real, cause))
		task_pin(tid, cause);
	else if (own)
		unpin_self(cause);
	return result;
}
