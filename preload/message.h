/* The library's only output: single lines on standard error. */
#ifndef MN_PRELOAD_MESSAGE_H
#define MN_PRELOAD_MESSAGE_H

/* Notes which file standard error is. Lines are dropped once it has become another. */
void message_init(void);
/* Prints "mnthread: LINE". The caller must share the program's descriptor table. */
void message(const char *line);

#endif
