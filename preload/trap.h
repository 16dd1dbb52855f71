/*
 * The one handler for every signal that the kernel delivers to a worker: trapped syscalls, kicks,
 * faults, and the program's signals where a worker lets them in.
 *
 * It runs on the worker's signal stack. If it interrupted the runtime, it takes a note and returns.
 * If it interrupted the program, it copies the context to a buffer that belongs to the thread and
 * goes on there, free to switch threads; it then never returns to the kernel.
 */
#ifndef MN_PRELOAD_TRAP_H
#define MN_PRELOAD_TRAP_H

/* Makes the handler the kernel's for this signal. `flags` are SA_NOCLD* bits. */
void trap_install(int number, unsigned long flags);
void trap_learn_frame_format(void);
/* Why kicks or Syscall User Dispatch cannot be used, or NULL. */
const char *trap_obstacle(void);

#endif
