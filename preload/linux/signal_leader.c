/*
 * Signals that another process aims at the main thread. The kernel queues them on the leader, which
 * blocks them, and no other kernel thread can see them. So while the main thread is on the pool,
 * the leader looks out, and on finding one calls the thread home, where the kernel takes over.
 *
 * It looks at intervals while the process is busy, and waits on the signalfd while it is idle.
 * Waiting there always would cost a wake-up for every preemption.
 */
#include "core/monitor.h"
#include "core/poller.h"
#include "preload/linux/signal.h"
#include "preload/linux/time.h"

#define INTERVAL (250 * MILLISECOND)
#define ROUTING_TIME (2 * MILLISECOND)

enum { LOOKS_TO_BE_SURE = 4 };

static bool main_is_away(void)
{
	struct thread *main = leader->resident;

	return main && !main->pins;
}

/* The leader also sees the process's signals, but those are soon in `signals_waiting`. */
static uint64_t pending_here_alone(void)
{
	uint64_t pending = main_is_away() ? signals_pending_for_process() : 0;

	if (pending)
		monitor_report_signal();
	return pending & ~signals_waiting;
}

void signals_watch_leader(void)
{
	int suspicion = 0;

	while (main_is_away() && !worker_sleep(deadline_in(suspicion ? ROUTING_TIME : INTERVAL))) {
		if (!suspicion && monitor_is_asleep() && !poller_is_blind() && main_is_away() &&
		    worker_sleep_or_poll(poller_fds[POLLER_DESCRIPTORS - 1]))
			return;
		suspicion = pending_here_alone() ? suspicion + 1 : 0;
		if (suspicion == LOOKS_TO_BE_SURE)
			task_pin(process_id, PIN_SIGNALS);
	}
}
