"""Bugs to plant, each a replacement of text in one source file."""
from typing import NamedTuple


class Bug(NamedTuple):
    name: str
    caught_by: str
    file: str
    right: str
    wrong: str


QUEUE, TABLE, IDLE = "core/run_queue.h", "core/futex_table.c", "core/idle.c"
CONDITION = "core/condition.c"
BUGS = [
    Bug("a full ring takes one more", "run_queue/full_ring", QUEUE,
        "== size)", "> size)"),
    Bug("the tail moves before the slot is filled", "run_queue/run_next", QUEUE,
        "store_relaxed(slots[", "store_release(ends->tail, tail + 1); store_relaxed(slots["),
    Bug("the head moves without a comparison", "run_queue/run_next", QUEUE,
        "atomic_compare_exchange_weak(&ends->head, &head, head + 1)",
        "({ ends->head = head + 1; true; })"),
    Bug("a thief keeps what it failed to claim", "run_queue/stolen_twice", QUEUE,
        "&head, head + count))", "&head, head + count) || true)"),
    Bug("the wake's fast path has no fence", "park/wake", TABLE, "full_fence();", ""),
    Bug("the wake's fast path ignores the lock", "park/wake", TABLE,
        "!load_acquire(bucket->lock.held) && ", ""),
    Bug("the word is not read again under the lock", "park/wake", "preload/linux/futex.c",
        "!user_load32(word, &value) || value != expected", "false"),
    Bug("parking ignores a pending signal", "park/signal", "core/park.h",
        "& ATTENTION_SIGNAL))", "& 0))"),
    Bug("a wait is claimed in two steps", "park/wake_timeout_signal", "core/park.h",
        "!atomic_compare_exchange_strong(&thread->wait, &waiting, how)",
        "thread->wait != waiting || ({ thread->wait = how; false; })"),
    Bug("a waiter that has timed out uses up a wake", "park/timeout_uses_no_wake", TABLE,
        "next = younger(link, thread);\n\t\tif (thread->futex_bits",
        "next = NULL;\n\t\tif (thread->futex_bits"),
    Bug("a timer looks disarmed while it fires", "park/late_timer", "core/timer.c",
        "expire(timer);", "store_release(timer->armed_in, NULL); expire(timer);"),
    Bug("a leaving waiter overlooks a requeue", "park/requeue", TABLE,
        "if (load_relaxed(self->wait_object) == address)", ""),
    Bug("a stand-in's thread parks without a fence", "park/condition_signal", CONDITION,
        "full_fence(); /* partner: the claim", "/* partner: the claim"),
    Bug("a condition's waiter leaves without the lock", "park/condition_timeout", CONDITION,
        "/* Always under the lock:", "if (!entry->in_futex_table) return true; /*"),
    Bug("a queue is empty until the stand-in joins", "park/condition_signal", CONDITION,
        "futex_enqueue(bucket, stand_in, 0);",
        "futex_remove(bucket, self); futex_enqueue(bucket, stand_in, 0);"
        " futex_unlock(bucket); return stand_in;"),
    Bug("a worker sleeps without a last look", "idle/one_worker", IDLE,
        "global_work_waits() && !left_to_another", "false && !left_to_another"),
    Bug("the poller is not woken", "idle/one_worker", IDLE,
        "else if (helper == poller)", "else if (false)"),
    Bug("a bell is rung in two steps", "idle/two_workers", "core/worker.c",
        "atomic_exchange(&worker->bell, BELL_RUNG)",
        "({ uint32_t was = worker->bell; worker->bell = BELL_RUNG; was; })"),
    Bug("nobody wakes for a deadline", "idle/deadline", IDLE,
        "duty->watches = ", "duty->watches = false && "),
    Bug("the monitor says too late that it sleeps", "idle/monitor", "core/monitor.c",
        "monitor.asleep = quiet;", "lock_release(&scheduler.lock, RANK_SCHEDULER); "
        "monitor.asleep = quiet; return quiet;"),
]
