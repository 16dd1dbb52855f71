/* The futex syscall, for words in private memory. */
#include "preload/linux/futex.h"

#include <linux/futex.h>

#include "core/park.h"
#include "preload/linux/calls.h"
#include "preload/linux/real_call.h"
#include "preload/linux/shared_memory.h"
#include "preload/linux/time.h"
#include "x86/user_memory.h"

enum { LOCK_PI_ANY_CLOCK = 13 }; /* FUTEX_LOCK_PI2 */

inline long futex_sleep(struct thread *self, struct deadline deadline)
{
	enum wait_state state = park(self, deadline);

	if (likely(state == WOKEN))
		return 0;
	futex_leave(self);
	if (state == INTERRUPTED)
		return -EINTR;
	time_has_passed();
	return -ETIMEDOUT;
}

static ALWAYS_INLINE long wait(uint32_t *word, uint32_t expected, uint32_t bits,
			       struct deadline deadline)
{
	struct thread *self = this_thread();
	uint32_t value;

	for (;;) {
		if (unlikely(!user_load32(word, &value)))
			return -EFAULT;
		if (value != expected)
			return -EAGAIN;
		park_prepare(self, WAIT_FUTEX, (uintptr_t)word);
		struct futex_bucket *bucket = futex_lock((uintptr_t)word);

		if (unlikely(!user_load32(word, &value) || value != expected)) {
			futex_unlock(bucket);
			park_cancel(self);
			continue;
		}
		futex_enqueue(bucket, self, bits);
		futex_unlock(bucket);
		count(COUNT_FUTEX_WAITS);
		long result = futex_sleep(self, deadline);

		if (likely(result != -EINTR))
			return result;
		if (signal_interrupts(task_of(self)))
			return deadline.ns == NEVER ? -ERESTARTSYS : -ERESTARTNOHAND;
	}
}

/* As in Linux, a request to wake none wakes one. */
static int at_least_one(long number)
{
	return (int)number > 0 ? (int)number : 1;
}

static long requeue(const struct call *call, bool compare, int to_wake, int to_move)
{
	uintptr_t from = call->arg[0], to = call->arg[4];
	uint32_t value;
	long result;

	if (to_wake < 0 || to_move < 0 || to % sizeof value)
		return -EINVAL;
	futex_lock_both(from, to);
	if (compare && !user_load32((void *)from, &value)) {
		result = -EFAULT;
	} else if (compare && value != (uint32_t)call->arg[5]) {
		result = -EAGAIN;
	} else {
		result = futex_wake_locked(from, to_wake, FUTEX_BITSET_MATCH_ANY);
		result += futex_move_locked(from, to, to_move);
	}
	futex_unlock_both(from, to);
	ask_for_help_if_needed();
	return result;
}

static int32_t signed_field(uint32_t encoded, int shift)
{
	return (int32_t)(encoded << (20 - shift)) >> 20;
}

/* Applies FUTEX_WAKE_OP's operation. Returns whether its condition held, or -errno. */
static long operate(uint32_t *word, uint32_t encoded)
{
	uint32_t operation = encoded >> 28 & 7, comparison = encoded >> 24 & 15, old, seen;
	uint32_t operand = signed_field(encoded, 12);

	if (encoded >> 28 & FUTEX_OP_OPARG_SHIFT)
		operand = 1U << (operand & 31);
	if (operation > FUTEX_OP_XOR || comparison > FUTEX_OP_CMP_GE)
		return -ENOSYS;
	if (!user_load32(word, &seen))
		return -EFAULT;
	do {
		old = seen;
		uint32_t results[] = {operand, old + operand, old | operand, old & ~operand,
				      old ^ operand};

		if (!user_cas32(word, &seen, results[operation]))
			return -EFAULT;
	} while (seen != old);

	int32_t left = (int32_t)old, right = signed_field(encoded, 0);
	bool outcomes[] = {left == right, left != right,  (left < right),
			   left <= right, (left > right), left >= right};

	return outcomes[comparison];
}

static long wake_op(const struct call *call)
{
	uintptr_t first = call->arg[0], second = call->arg[4];

	if (second % sizeof(uint32_t))
		return -EINVAL;
	futex_lock_both(first, second);
	long held = operate((uint32_t *)second, (uint32_t)call->arg[5]), woken = 0;

	if (held >= 0)
		woken = futex_wake_locked(first, at_least_one(call->arg[2]),
					  FUTEX_BITSET_MATCH_ANY);
	if (held > 0)
		woken += futex_wake_locked(second, at_least_one(call->arg[3]),
					   FUTEX_BITSET_MATCH_ANY);
	futex_unlock_both(first, second);
	ask_for_help_if_needed();
	return held < 0 ? held : woken;
}

static bool has_timeout(int command)
{
	return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI ||
	       command == LOCK_PI_ANY_CLOCK || command == FUTEX_WAIT_REQUEUE_PI;
}

static long in_kernel(struct call *call, int command)
{
	bool locks = command == FUTEX_LOCK_PI || command == LOCK_PI_ANY_CLOCK;
	bool only_waits =
		!call->arg[3] &&
		(command == FUTEX_WAIT || (command == FUTEX_WAIT_BITSET && (uint32_t)call->arg[5]));
	uint32_t value;

	/* A wait that is over already is not worth giving up the processor for. */
	if (only_waits && !(call->arg[1] & FUTEX_CLOCK_REALTIME) &&
	    call->arg[0] % sizeof value == 0 && user_load32((void *)call->arg[0], &value) &&
	    value != (uint32_t)call->arg[2])
		return -EAGAIN;
	long result = has_timeout(command) ? real_call(call, WILL_BLOCK) : plain_call(call);

	if (result == -ETIMEDOUT)
		time_has_passed();
	return locks && result == -ERESTARTSYS ? -ERESTARTNOINTR : result;
}

static NOINLINE long serve_in_general(struct call *call)
{
	uint32_t *word = (uint32_t *)call->arg[0], value = call->arg[2], bits = call->arg[5], seen;
	int op = (int)call->arg[1], command = op & FUTEX_CMD_MASK;
	bool wall = op & FUTEX_CLOCK_REALTIME || command == FUTEX_LOCK_PI;
	bool two_words = command == FUTEX_REQUEUE || command == FUTEX_CMP_REQUEUE ||
			 command == FUTEX_WAKE_OP;
	struct deadline deadline = {NEVER, wall ? TIMER_REALTIME : TIMER_MONOTONIC};
	long error;

	if (!(op & FUTEX_PRIVATE_FLAG)) {
		bool shared = memory_may_be_shared(word);

		/* Table and kernel cannot both be locked: waking is a safe way to requeue. */
		if (two_words && !shared && memory_may_be_shared((void *)call->arg[4])) {
			long moved = command == FUTEX_WAKE_OP ? plain_call(call) : 0;
			long number =
				command == FUTEX_WAKE_OP ? value : (long)value + (int)call->arg[3];

			return moved < 0
				       ? moved
				       : moved + futex_wake((uintptr_t)word,
							    at_least_one(min64(number, INT32_MAX)),
							    UINT32_MAX);
		}
		if (shared)
			return in_kernel(call, command);
	}
	if (has_timeout(command) && (error = read_time((void *)call->arg[3], &deadline.ns)))
		return error;
	if (op & FUTEX_CLOCK_REALTIME && command != FUTEX_WAIT_BITSET &&
	    command != FUTEX_WAIT_REQUEUE_PI && command != LOCK_PI_ANY_CLOCK)
		return -ENOSYS;
	if ((uintptr_t)word % sizeof *word)
		return -EINVAL;
	if (!(op & FUTEX_PRIVATE_FLAG) && !user_load32(word, &seen))
		return -EFAULT;

	switch (command) {
	case FUTEX_WAIT:
		return wait(word, value, FUTEX_BITSET_MATCH_ANY, deadline_in(deadline.ns));
	case FUTEX_WAIT_BITSET:
		return bits ? wait(word, value, bits, deadline) : -EINVAL;
	case FUTEX_WAKE:
		return futex_wake((uintptr_t)word, at_least_one(value), FUTEX_BITSET_MATCH_ANY);
	case FUTEX_WAKE_BITSET:
		return bits ? futex_wake((uintptr_t)word, at_least_one(value), bits) : -EINVAL;
	case FUTEX_REQUEUE:
	case FUTEX_CMP_REQUEUE:
		return requeue(call, command == FUTEX_CMP_REQUEUE, (int)value, (int)call->arg[3]);
	case FUTEX_WAKE_OP:
		return wake_op(call);
	case FUTEX_LOCK_PI:
	case LOCK_PI_ANY_CLOCK:
	case FUTEX_TRYLOCK_PI:
		return futex_lock_pi(word, deadline, command == FUTEX_TRYLOCK_PI);
	case FUTEX_UNLOCK_PI:
		return futex_unlock_pi(word);
	case FUTEX_WAIT_REQUEUE_PI: /* those to be moved are woken, and queue up themselves */
		return wait(word, value, FUTEX_BITSET_MATCH_ANY, deadline)
			       ?: futex_lock_pi((uint32_t *)call->arg[4], deadline, false);
	case FUTEX_CMP_REQUEUE_PI:
		return value == 1 ? requeue(call, true,
					    (int)min64((int)call->arg[3] + 1L, INT32_MAX), 0)
				  : -EINVAL;
	default:
		return -ENOSYS;
	}
}

long serve_futex(struct call *call)
{
	uint32_t *word = (uint32_t *)call->arg[0];
	int op = (int)call->arg[1];

	if (unlikely((uintptr_t)word % sizeof *word))
		return serve_in_general(call);
	if (op == (FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME) && !memory_may_be_shared(word))
		op |= FUTEX_PRIVATE_FLAG; /* as pthread_join asks */
	if (op == FUTEX_WAKE_PRIVATE)
		return futex_wake((uintptr_t)word, at_least_one(call->arg[2]),
				  FUTEX_BITSET_MATCH_ANY);
	uint32_t bits = op == FUTEX_WAIT_PRIVATE ? FUTEX_BITSET_MATCH_ANY
			: (op & ~FUTEX_CLOCK_REALTIME) == FUTEX_WAIT_BITSET_PRIVATE
				? (uint32_t)call->arg[5]
				: 0;

	if (bits && !call->arg[3])
		return wait(word, (uint32_t)call->arg[2], bits, NO_DEADLINE);
	return serve_in_general(call);
}

void futex_wake_one_anywhere(void *word)
{
	if (memory_may_be_shared(word))
		sys(SYS_futex, word, FUTEX_WAKE, 1);
	else
		futex_wake((uintptr_t)word, 1, FUTEX_BITSET_MATCH_ANY);
}
