#ifndef MN_PRELOAD_LINUX_FUTEX_H
#define MN_PRELOAD_LINUX_FUTEX_H

#include "core/futex_table.h"
#include "preload/linux/task.h"

/* Wakes one waiter, as the kernel does on a thread's behalf: whether or not the word is shared. */
void futex_wake_one_anywhere(void *word);
/* The second half of a wait, once the thread is in the table: 0, -ETIMEDOUT, or -EINTR to retry. */
long futex_sleep(struct thread *self, struct deadline deadline);

/* futex_owned.c: words that hold their owner's id. */
long futex_lock_pi(uint32_t *word, struct deadline deadline, bool only_try);
long futex_unlock_pi(uint32_t *word);
/* Marks the robust mutexes of an ending thread, and passes them on. */
void robust_list_release(struct task *self);

#endif
