/* Time-outs and sleeps. */
#include "preload/linux/time.h"

#include "core/park.h"
#include "preload/linux/calls.h"
#include "preload/linux/real_call.h"
#include "preload/linux/signal.h"
#include "vdso/clock.h"
#include "x86/user_memory.h"

long read_time(const struct timespec *given, int64_t *ns)
{
	struct timespec time;

	*ns = NEVER;
	if (!given)
		return 0;
	if (!user_copy(&time, given, sizeof time))
		return -EFAULT;
	if (time.tv_sec < 0 || time.tv_nsec < 0 || time.tv_nsec >= SECOND)
		return -EINVAL;
	if (time.tv_sec < NEVER / SECOND)
		*ns = timespec_to_ns(&time);
	return 0;
}

struct deadline deadline_in(int64_t ns)
{
	int64_t when;

	if (ns == NEVER || __builtin_add_overflow(time_now(TIMER_MONOTONIC), ns, &when))
		return NO_DEADLINE;
	return (struct deadline){when, TIMER_MONOTONIC};
}

long deadline_after(const struct timespec *given, struct deadline *deadline)
{
	int64_t ns;
	long error = read_time(given, &ns);

	*deadline = deadline_in(ns);
	return error;
}

struct timespec time_left_until(struct deadline deadline)
{
	return ns_to_timespec(max64(deadline.ns - time_now(deadline.clock), 0));
}

static long catch_up(void *unused)
{
	(void)unused;
	clocks_catch_up();
	return 0;
}

void coarse_clocks_catch_up(void)
{
	on_worker_stack(catch_up, NULL);
}

static long sleep_until(struct deadline deadline, struct timespec *remainder)
{
	struct task *self = this_task();

	do {
		park_prepare(&self->thread, WAIT_SLEEP, 0);
		full_fence();
		if (park(&self->thread, deadline) == TIMED_OUT)
			return 0;
	} while (!signal_interrupts(self));

	struct timespec left = time_left_until(deadline);

	if (remainder && !user_copy(remainder, &left, sizeof left))
		return -EFAULT;
	return -ERESTARTNOHAND;
}

static long sleep_for(const struct timespec *duration, struct timespec *remainder)
{
	struct deadline deadline;

	if (!duration)
		return -EFAULT;
	return deadline_after(duration, &deadline) ?: sleep_until(deadline, remainder);
}

/* A filter of the thread's own must see the call. */
static bool is_filtered(void)
{
	return load_relaxed(this_thread()->pins) & PIN_BIT(PIN_SECCOMP);
}

long serve_nanosleep(struct call *call)
{
	if (is_filtered())
		return real_call(call, WILL_BLOCK);
	return sleep_for((void *)call->arg[0], (void *)call->arg[1]);
}

long serve_clock_nanosleep(struct call *call)
{
	clockid_t clock = (clockid_t)call->arg[0];
	const struct timespec *time = (void *)call->arg[2];
	struct deadline deadline = {0, clock == CLOCK_REALTIME ? TIMER_REALTIME : TIMER_MONOTONIC};

	if (clock < 0)
		return sleep_on_cpu_clock(call);
	if ((clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) || !time || is_filtered())
		return real_call(call, WILL_BLOCK);
	if (!(call->arg[1] & TIMER_ABSTIME))
		return sleep_for(time, (void *)call->arg[3]);
	return read_time(time, &deadline.ns) ?: sleep_until(deadline, NULL);
}

long serve_sched_yield(struct call *call)
{
	/* With no thread of ours to run, what the caller waits for may be another process. */
	return thread_yield(this_thread(), COUNT_SWITCHES_YIELD) ? 0 : plain_call(call);
}
