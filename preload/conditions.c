#include "preload/conditions.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>

#include "core/condition.h"
#include "preload/gate.h"
#include "preload/interpose.h"
#include "preload/interpose_locks.h"
#include "preload/linux/signal.h"
#include "preload/linux/time.h"
#include "preload/objects.h"
#include "preload/rewrite.h"
#include "preload/runtime.h"
#include "x86/detour.h"

/* What glibc's own wait uses: unlike pthread_cleanup_push, it also acts on a longjmp. */
extern void _pthread_cleanup_push(struct _pthread_cleanup_buffer *, void (*)(void *), void *);
extern void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *, int execute);

enum { WORDS = sizeof(pthread_cond_t) / sizeof(uint32_t), LEFT_TO_GLIBC = -1 };

static struct {
	_Atomic bool queues_in_use; /* signals must look at them */
	_Atomic bool joinable;	    /* new waits may */
	_Atomic bool second_libc;   /* its signals would not reach them */
	bool detoured;
	/* The word of a variable that holds its attributes and counts glibc's waiters. */
	uint32_t state_at, monotonic_bit;
} conditions;

/* The layout has changed within releases, so ask glibc. */
static bool learn_layout(void)
{
	union {
		pthread_cond_t variable;
		uint32_t words[WORDS];
	} monotonic, shared;
	pthread_condattr_t attributes;
	int found = 0;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	NEXT(pthread_cond_init)(&monotonic.variable, &attributes);
	pthread_condattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	NEXT(pthread_cond_init)(&shared.variable, &attributes);
	for (uint32_t at = 0; at < WORDS; at++) {
		if (!monotonic.words[at] && !shared.words[at])
			continue;
		found++;
		conditions.state_at = at;
		conditions.monotonic_bit = monotonic.words[at];
	}
	return found == 1 && conditions.monotonic_bit &&
	       shared.words[conditions.state_at] != conditions.monotonic_bit;
}

/* Another preloaded library may want to see these calls, as libfaketime does. */
static bool next_in_line_is_libc(void)
{
	struct object object;

	for (int function = NEXT_pthread_mutex_lock; function <= NEXT_pthread_cond_clockwait;
	     function++)
		if (!object_with_code_at(next_functions[function], &object) || !object.is_libc)
			return false;
	return true;
}

static NOINLINE int wake_queue(pthread_cond_t *variable, int at_most)
{
	struct task *self = gate_enter_directly();

	if (unlikely(!self))
		return (int)max64(request(REQUEST_CONDITION_WAKE, (long)variable, at_most), 0);
	int woken = condition_wake((uintptr_t)variable, at_most);

	gate_leave_directly(self);
	return woken;
}

static inline bool wake(pthread_cond_t *variable, int at_most)
{
	return load_relaxed(conditions.queues_in_use) &&
	       condition_may_have_waiters((uintptr_t)variable) && wake_queue(variable, at_most);
}

/* Ours have waited longer, as none joins while glibc has waiters. */
static int signal_one(pthread_cond_t *variable)
{
	return wake(variable, 1) ? 0 : NEXT(pthread_cond_signal)(variable);
}

/* glibc first: a thread that we wake may free the variable. */
static int signal_all(pthread_cond_t *variable)
{
	int result = NEXT(pthread_cond_broadcast)(variable);

	wake(variable, INT_MAX);
	return result;
}

EXPORTED int pthread_cond_signal(pthread_cond_t *variable) __attribute__((alias("signal_one")));
EXPORTED int pthread_cond_broadcast(pthread_cond_t *variable) __attribute__((alias("signal_all")));

/* As glibc's does, it waits until no thread needs the variable. */
EXPORTED int pthread_cond_destroy(pthread_cond_t *variable)
{
	if (load_relaxed(conditions.queues_in_use) &&
	    condition_may_have_waiters((uintptr_t)variable))
		request(REQUEST_CONDITION_DESTROY, (long)variable, 0);
	return NEXT(pthread_cond_destroy)(variable);
}

void conditions_start(void)
{
	struct detour detours[] = {{&next_functions[NEXT_pthread_cond_signal], signal_one},
				   {&next_functions[NEXT_pthread_cond_broadcast], signal_all}};

	/* Before 2.34 the handler is there from the start, and so tells us nothing. */
	if (signal_effect(SIGCANCEL) == EFFECT_HANDLER || conditions.second_libc)
		return;
	conditions.detoured = conditions.detoured || (next_in_line_is_libc() && learn_layout() &&
						      rewrite_entries(detours, LENGTH(detours)));
	conditions.queues_in_use = conditions.joinable = conditions.detoured;
}

void conditions_forget(void)
{
	conditions.queues_in_use = conditions.joinable = false;
}

/* Looking for a cancellation would take two locked instructions in every wait. */
void conditions_expect_cancellation(void)
{
	conditions.joinable = false;
	if (conditions.queues_in_use)
		conditions_interrupt_all();
}

/* Called by the next function. Those who are waiting wake without cause, and wait anew in glibc. */
static __attribute__((used)) void *before_dlmopen(void)
{
	conditions.second_libc = true;
	if (conditions.queues_in_use)
		request(REQUEST_CONDITIONS_LEAVE, 0, 0);
	return NEXT(dlmopen);
}

/* The loader must see the caller's return address, by which it finds the search path. */
JUMP_TO_RESULT_OF(before_dlmopen, dlmopen);

/* The types of mutex that need no more than their futex word and these plain fields. */
static inline bool can_release(const pthread_mutex_t *mutex, int32_t tid)
{
	int kind = mutex->__data.__kind & ~MUTEX_NO_ELISION;

	return kind == PTHREAD_MUTEX_TIMED_NP || kind == PTHREAD_MUTEX_ADAPTIVE_NP ||
	       (kind == PTHREAD_MUTEX_ERRORCHECK && mutex->__data.__owner == tid) ||
	       (kind == PTHREAD_MUTEX_RECURSIVE && mutex->__data.__owner == tid &&
		mutex->__data.__count == 1);
}

/* As in glibc, a waiter still counts among the mutex's users, which keeps it from destruction. */
static inline void release(pthread_mutex_t *mutex)
{
	mutex->__data.__owner = 0;
	mutex->__data.__count = 0;
	if (__atomic_exchange_n(&mutex->__data.__lock, 0, __ATOMIC_RELEASE) > 1)
		futex_wake((uintptr_t)&mutex->__data.__lock, 1, UINT32_MAX);
}

static void reacquire_in_libc(pthread_mutex_t *mutex)
{
	NEXT(pthread_mutex_lock)(mutex);
	mutex->__data.__nusers--;
}

static inline bool try_to_reacquire(pthread_mutex_t *mutex, int32_t tid)
{
	int unlocked = 0;

	if (!__atomic_compare_exchange_n(&mutex->__data.__lock, &unlocked, 1, false,
					 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return false;
	mutex->__data.__owner = tid;
	mutex->__data.__count = (mutex->__data.__kind & MUTEX_TYPE) == PTHREAD_MUTEX_RECURSIVE;
	return true;
}

/* A wait that has been interrupted. It goes on by way of the gate, which runs the handlers. */
struct slow_wait {
	pthread_cond_t *variable;
	pthread_mutex_t *mutex;
	struct thread *stand_in; /* NULL once it has left */
	struct deadline deadline;
	uint32_t activation; /* a handler may fork */
	bool over, signalled, timed_out;
};

static long finish(struct slow_wait *wait, enum wait_state state)
{
	wait->signalled = condition_stop_waiting(wait->stand_in);
	wait->timed_out = !wait->signalled && state == TIMED_OUT;
	wait->over = true;
	return 0;
}

static long go_on_waiting(struct slow_wait *wait)
{
	enum wait_state state;

	while ((state = condition_wait_for(wait->stand_in, wait->deadline,
					   &conditions.second_libc)) == INTERRUPTED)
		if (signal_interrupts(this_task()))
			return -ERESTARTNOINTR;
	if (state == TIMED_OUT)
		time_has_passed();
	return finish(wait, state);
}

/* It polls, as this is rare, and brief unless the program destroys what is still waited for. */
static long wait_until_unused(uintptr_t variable)
{
	struct task *self = this_task();

	for (int64_t pause = 10 * MICROSECOND; condition_is_in_use(variable);
	     pause = min64(2 * pause, 10 * MILLISECOND)) {
		park_prepare(&self->thread, WAIT_FUTEX, variable);
		full_fence();
		if (park(&self->thread, deadline_in(pause)) == INTERRUPTED &&
		    signal_interrupts(self))
			return -ERESTARTNOINTR;
	}
	return 0;
}

long serve_condition_request(struct call *call)
{
	struct slow_wait *wait = (struct slow_wait *)call->arg[0];

	if (call->nr == REQUEST_CONDITION_WAKE)
		return condition_wake(call->arg[0], (int)call->arg[1]);
	if (call->nr == REQUEST_CONDITION_DESTROY)
		return wait_until_unused(call->arg[0]);
	if (call->nr == REQUEST_CONDITIONS_LEAVE) {
		conditions_expect_cancellation();
		return 0;
	}
	if (!wait->stand_in || wait->activation != runtime.activations)
		return 0;
	if (call->nr == REQUEST_CONDITION_RELEASE) {
		condition_leave(wait->stand_in);
		wait->stand_in = NULL;
	}
	if (wait->over)
		return 0;
	return call->nr == REQUEST_CONDITION_WAIT ? go_on_waiting(wait) : finish(wait, INTERRUPTED);
}

static void abandon(void *slow_wait)
{
	struct slow_wait *wait = slow_wait;

	request(REQUEST_CONDITION_ABANDON, (long)wait, 0);
	if (wait->signalled && wait->stand_in) /* it was not for a cancelled thread to use up */
		signal_one(wait->variable);
	request(REQUEST_CONDITION_RELEASE, (long)wait, 0);
	reacquire_in_libc(wait->mutex);
}

static COLD int wait_slowly(struct task *self, pthread_cond_t *variable, pthread_mutex_t *mutex,
			    struct deadline deadline)
{
	struct slow_wait wait = {.variable = variable,
				 .mutex = mutex,
				 .stand_in = condition_leave_stand_in(&self->thread),
				 .deadline = deadline,
				 .activation = runtime.activations};
	struct _pthread_cleanup_buffer cleanup;
	int type;

	_pthread_cleanup_push(&cleanup, abandon, &wait);
	gate_leave_directly(self);
	if (wait.stand_in) { /* else we could not pass a signal on, so must not be cancelled */
		pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
		request(REQUEST_CONDITION_WAIT, (long)&wait, 0);
		pthread_setcanceltype(type, NULL);
		request(REQUEST_CONDITION_RELEASE, (long)&wait, 0);
	}
	_pthread_cleanup_pop(&cleanup, false);
	reacquire_in_libc(mutex);
	return wait.timed_out ? ETIMEDOUT : 0;
}

static ALWAYS_INLINE int wait(pthread_cond_t *variable, pthread_mutex_t *mutex,
			      struct deadline deadline)
{
	uint32_t state = ((volatile uint32_t *)variable)[conditions.state_at];
	struct task *self;
	int result = 0;

	/* Reading the kind here lets a bad pointer fault in the program. */
	if (!load_relaxed(conditions.joinable) || state & ~conditions.monotonic_bit ||
	    (uintptr_t)variable % sizeof state || mutex->__data.__kind & MUTEX_SHARED ||
	    !(self = gate_enter_directly()))
		return LEFT_TO_GLIBC;
	struct thread *thread = &self->thread;

	if (unlikely(!can_release(mutex, load_relaxed(thread->tid)))) {
		gate_leave_directly(self);
		return LEFT_TO_GLIBC;
	}
	condition_join(thread, (uintptr_t)variable);
	release(mutex);
	enum wait_state outcome = likely(load_relaxed(conditions.joinable))
					  ? park(thread, deadline)
					  : (park_cancel(thread) ?: INTERRUPTED);

	if (unlikely(outcome == INTERRUPTED))
		return wait_slowly(self, variable, mutex, deadline);
	if (outcome == TIMED_OUT && !condition_leave(thread)) {
		time_has_passed();
		result = ETIMEDOUT;
	}
	bool locked = try_to_reacquire(mutex, load_relaxed(thread->tid));

	gate_leave_directly(self);
	if (!locked)
		reacquire_in_libc(mutex);
	return result;
}

static int wait_until(pthread_cond_t *variable, pthread_mutex_t *mutex, clockid_t clock,
		      const struct timespec *until)
{
	struct deadline deadline = {.clock = clock == CLOCK_MONOTONIC ? TIMER_MONOTONIC
								      : TIMER_REALTIME};

	if (!load_relaxed(conditions.joinable) || !until ||
	    (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME) || read_time(until, &deadline.ns))
		return LEFT_TO_GLIBC;
	return wait(variable, mutex, deadline);
}

EXPORTED int pthread_cond_wait(pthread_cond_t *variable, pthread_mutex_t *mutex)
{
	int result = wait(variable, mutex, NO_DEADLINE);

	return result == LEFT_TO_GLIBC ? lending_pthread_cond_wait(variable, mutex) : result;
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t *variable, pthread_mutex_t *mutex,
				    const struct timespec *until)
{
	bool monotonic =
		((volatile uint32_t *)variable)[conditions.state_at] & conditions.monotonic_bit;
	int result =
		wait_until(variable, mutex, monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, until);

	return result == LEFT_TO_GLIBC ? lending_pthread_cond_timedwait(variable, mutex, until)
				       : result;
}

EXPORTED int pthread_cond_clockwait(pthread_cond_t *variable, pthread_mutex_t *mutex,
				    clockid_t clock, const struct timespec *until)
{
	int result = wait_until(variable, mutex, clock, until);

	return result == LEFT_TO_GLIBC
		       ? lending_pthread_cond_clockwait(variable, mutex, clock, until)
		       : result;
}
