/*
 * Threads' CPU clocks, and timers.
 *
 * Reading a clock is served from the scheduler's accounts. A timer on one, or a timer aimed at a
 * thread, needs the kernel to know the thread, so that is pinned; its home's clock then runs with
 * its own, at a fixed distance.
 */
#include <sys/resource.h>

#include "core/cpu_time.h"
#include "preload/linux/calls.h"
#include "preload/linux/cpu_split.h"
#include "preload/linux/real_call.h"
#include "preload/linux/signal.h"
#include "preload/linux/time.h"
#include "vdso/clock.h"
#include "x86/user_memory.h"

enum { CLOCK_KIND_BITS = 3, CLOCK_IS_THREADS = 4, NOTIFY_THREAD = 4, CPU_TIMERS = 1 << 16 };

struct kernel_sigevent {
	uint64_t value;
	int number, notify, tid;
	int padding[11];
};

/* Under tasks_lock. */
static struct cpu_timer {
	int id;
	int64_t distance;
} * cpu_timers;
static _Atomic size_t cpu_timer_count;

void cpu_timers_init(void)
{
	cpu_timer_count = 0;
}

/* The thread whose clock this is: 0 for the caller, or -1 if it is no thread's of ours. */
static long owner_of(clockid_t clock)
{
	long tid = ~(clock >> 3);

	if (clock == CLOCK_THREAD_CPUTIME_ID)
		return 0;
	if (clock >= 0 || !(clock & CLOCK_IS_THREADS) ||
	    (clock & CLOCK_KIND_BITS) == CLOCK_KIND_BITS)
		return -1;
	return tid == 0 || tid_is_ours(tid) ? tid : -1;
}

static int64_t cpu_ns_of(long tid)
{
	if (!tid)
		return thread_cpu_ns(this_thread());
	tasks_lock_take();
	struct task *task = task_find(tid);
	int64_t ns = task ? thread_cpu_ns(&task->thread) : -EINVAL;

	tasks_lock_release();
	return ns;
}

long serve_clock_gettime(struct call *call)
{
	long tid = owner_of((clockid_t)call->arg[0]);

	if (tid < 0)
		return plain_call(call);
	int64_t ns = cpu_ns_of(tid);

	if (ns < 0)
		return ns;
	struct timespec time = ns_to_timespec(ns);

	return user_copy((void *)call->arg[1], &time, sizeof time) ? 0 : -EFAULT;
}

/* The clock of the same kind that belongs to kernel thread `real`. */
static clockid_t same_kind(clockid_t clock, long real)
{
	int kind = clock < 0 ? clock & CLOCK_KIND_BITS : cpu_clock_of(0) & CLOCK_KIND_BITS;

	return (cpu_clock_of((int)real) & ~CLOCK_KIND_BITS) | kind;
}

/* clock_getres and clock_settime. */
long serve_clock_other(struct call *call)
{
	long tid = owner_of((clockid_t)call->arg[0]);

	if (tid > 0) {
		if (task_stand_in(tid) < 0)
			return -EINVAL;
		call->arg[0] = same_kind((clockid_t)call->arg[0], 0);
	}
	return plain_call(call);
}

static struct timeval as_timeval(int64_t us)
{
	return (struct timeval){us / 1000000, us % 1000000};
}

long serve_getrusage(struct call *call)
{
	struct thread *self = this_thread();

	if ((int)call->arg[0] != RUSAGE_THREAD)
		return plain_call(call);
	struct rusage workers = {0};

	sys(SYS_getrusage, RUSAGE_THREAD, &workers);
	tasks_lock_take();
	struct cpu_split split = cpu_split_of(self);

	tasks_lock_release();
	struct rusage usage = {.ru_utime = as_timeval(split.user_us),
			       .ru_stime = as_timeval(split.system_us)};

	usage.ru_maxrss = workers.ru_maxrss;
	usage.ru_nvcsw = self->waits;
	return user_copy((void *)call->arg[1], &usage, sizeof usage) ? 0 : -EFAULT;
}

/* Turns the call's clock into that of the owner's home, and says how far behind that one is. */
static long use_home_clock(struct call *call, long tid, int64_t *distance)
{
	long real = task_pin(tid, PIN_CPU_TIMER);
	struct timespec homes = {0};

	if (real < 0)
		return real == -ESRCH ? -EINVAL : real;
	thread_migrate(this_thread());
	call->arg[0] = same_kind((clockid_t)call->arg[0], real);
	sys(SYS_clock_gettime, call->arg[0], &homes);
	*distance = cpu_ns_of(tid) - timespec_to_ns(&homes);
	return 0;
}

static long translate_moment(struct timespec *moment, const void *given, int64_t distance)
{
	int64_t ns;
	long error = read_time(given, &ns);

	*moment = ns_to_timespec(ns == 0 || ns == NEVER ? ns : max64(ns - distance, 1));
	return error;
}

long sleep_on_cpu_clock(struct call *call)
{
	long tid = owner_of((clockid_t)call->arg[0]), error = 0;
	struct timespec moment;
	int64_t distance = 0;

	if (tid == 0 || tid == this_thread()->tid)
		return -EINVAL;
	if (tid > 0 && !(error = use_home_clock(call, tid, &distance)) &&
	    call->arg[1] & TIMER_ABSTIME && call->arg[2]) {
		error = translate_moment(&moment, (void *)call->arg[2], distance);
		call->arg[2] = (long)&moment;
	}
	return error ?: real_call(call, WILL_BLOCK);
}

long serve_timer_create(struct call *call)
{
	long tid = owner_of((clockid_t)call->arg[0]), result;
	struct kernel_sigevent event;
	int64_t distance = 0;
	uint32_t id;

	if (call->arg[1] && user_copy(&event, (void *)call->arg[1], sizeof event) &&
	    event.notify == NOTIFY_THREAD && tid_is_ours(event.tid)) {
		if ((result = task_pin(event.tid, PIN_SIGNALS)) < 0)
			return result == -ESRCH ? -EINVAL : result;
		event.tid = (int)result;
		call->arg[1] = (long)&event;
	}
	if (tid >= 0 && (result = use_home_clock(call, tid, &distance)))
		return result;
	result = plain_call(call);
	if (result < 0 || tid < 0 || !user_load32((void *)call->arg[2], &id))
		return result;
	tasks_lock_take();
	cpu_timers = cpu_timers ?: pages_map(CPU_TIMERS * sizeof *cpu_timers);
	if (cpu_timers && cpu_timer_count < CPU_TIMERS) {
		cpu_timers[cpu_timer_count++] = (struct cpu_timer){(int)id, distance};
	} else {
		sys(SYS_timer_delete, id);
		result = -EAGAIN;
	}
	tasks_lock_release();
	return result;
}

static int64_t look_up_distance(int id, bool forget)
{
	int64_t distance = 0;

	if (!cpu_timer_count)
		return 0;
	tasks_lock_take();
	for (size_t i = 0; i < cpu_timer_count; i++) {
		if (cpu_timers[i].id != id)
			continue;
		distance = cpu_timers[i].distance;
		if (forget)
			cpu_timers[i] = cpu_timers[--cpu_timer_count];
		break;
	}
	tasks_lock_release();
	return distance;
}

long serve_timer_settime(struct call *call)
{
	int64_t distance =
		call->arg[1] & TIMER_ABSTIME ? look_up_distance((int)call->arg[0], false) : 0;
	struct itimerspec setting;

	if (distance && user_copy(&setting, (void *)call->arg[2], sizeof setting) &&
	    translate_moment(&setting.it_value, &setting.it_value, distance) == 0)
		call->arg[2] = (long)&setting;
	return plain_call(call);
}

long serve_timer_delete(struct call *call)
{
	look_up_distance((int)call->arg[0], true);
	return plain_call(call);
}
