/*
 * The poller: one epoll set that tells parked threads of their descriptors.
 *
 * A descriptor is registered once, edge-triggered, so a wait costs no syscall of its own. An edge
 * that came between a thread's failed attempt and its watch is caught by comparing times.
 */
#ifndef MN_CORE_POLLER_H
#define MN_CORE_POLLER_H

#include <sys/epoll.h>

#include "core/thread.h"

/* Readers and writers are woken one at a time, each passing the turn on; observers all at once. */
enum watch_kind { WATCH_READER, WATCH_WRITER, WATCH_OBSERVER, WATCH_KINDS };

/* One descriptor number. It must never be unmapped. */
struct pollable {
	struct lock lock;
	uint16_t generation;	     /* tells events of a closed file from its successor's */
	uint32_t interest;	     /* 0 while not registered */
	_Atomic uint32_t troubles;   /* hang-ups, errors and urgent data, once seen */
	_Atomic uint64_t last_event; /* ticks */
	struct link *watches[WATCH_KINDS];
};

struct watch {
	struct link link;
	struct pollable *pollable;
	struct thread *thread;
	uint32_t events;
	_Atomic int fd;	       /* a duplicate, once orphaned */
	uint8_t kind;	       /* enum watch_kind */
	bool owns_fd;	       /* the thread has gone on to watch such a duplicate */
	_Atomic bool fired;    /* the thread clears it before each attempt */
	_Atomic bool in_use;   /* the thread is making a brief call on `fd` */
	_Atomic bool orphaned; /* the descriptor was closed; no event will come */
};

enum { POLL_BATCH = 128, POLLER_DESCRIPTORS = 3 };

struct poll_batch {
	int count;
	struct epoll_event events[POLL_BATCH];
};

extern INTERNAL _Atomic uint64_t poller_last_look; /* ticks */
extern INTERNAL _Atomic bool poller_in_use;	   /* a descriptor has been watched */
extern INTERNAL _Atomic int poller_fds[POLLER_DESCRIPTORS];

/* A process that was at its descriptor limit has none to spare: nothing can then be watched. */
static inline bool poller_is_blind(void)
{
	return load_relaxed(poller_fds[0]) < 0;
}

/* Takes over an epoll set, an eventfd and a signalfd. `on_signal` runs when one is pending. */
long poller_init(const int fds[POLLER_DESCRIPTORS], void (*on_signal)(void));
/* Goes on with a duplicate of one of those. On return nobody uses the old number. */
void poller_renumber(int which, int fd);

/* For the one idle worker that polls. Returns whether the monotonic time `until` has come. */
bool poller_wait(struct poll_batch *batch, int64_t until);
void poller_wake(void);
void poller_dispatch(struct poll_batch *batch);
/* Dispatches what is ready, without waiting. */
void poller_check(void);

/*
 * Starts to watch for events later than the tick `since`, which must be no later than the attempt
 * that failed. Returns false if the descriptor cannot be polled.
 */
bool watch_add(struct watch *watch, struct pollable *pollable, uint64_t since);
void watch_remove(struct watch *watch);
/* Stops its events until the next watch. Returns false if it is being watched. */
bool pollable_withdraw(struct pollable *pollable, int fd);
/* This process has just written what the first reader waits for: it need not wait for a poll. */
void pollable_wake_reader(struct pollable *pollable);
/* Parks until one of the watches has fired. */
enum wait_state watch_wait(struct watch *watches, size_t count, enum wait_reason reason,
			   struct deadline deadline);
/*
 * The descriptor is about to be closed. Its watches go on with what `duplicate`
 * returns. If `may_stay_open`, the file may outlive the close, so its registration must be taken
 * out.
 */
void pollable_forget(struct pollable *pollable, int fd, bool may_stay_open, int (*duplicate)(int));

#endif
