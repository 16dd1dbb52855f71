/*
 * Signals that another process aims at the main thread. The kernel queues them on the leader, which
 * blocks them, and no other kernel thread can see them. So while the main thread is on the pool,
 * the leader looks out, and on finding one calls the thread home, where the kernel takes over.
 * While the thread is pinned the leader is busy running it, and lets in what it does not block.
 *
 * It looks at intervals while the process is busy, and waits on the signalfd while it is idle.
 * Waiting there always would cost a wake-up for every preemption.
 */
#include "core/monitor.h"
#include "core/poller.h"
#include "preload/linux/signal.h"
#include "preload/linux/time.h"

#define INTERVAL (20 * MILLISECOND)
#define IDLE_INTERVAL (250 * MILLISECOND) /* if the signalfd is of no use */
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
	int64_t pause = INTERVAL;
	int suspicion = 0;

	while (main_is_away() && !worker_sleep(deadline_in(suspicion ? ROUTING_TIME : pause))) {
		bool idle = monitor_is_asleep();

		if (!suspicion && idle && !poller_is_blind() && main_is_away() &&
		    worker_sleep_or_poll(poller_fds[POLLER_DESCRIPTORS - 1]))
			return;
		suspicion = pending_here_alone() ? suspicion + 1 : 0;
		if (suspicion == LOOKS_TO_BE_SURE)
			task_pin(process_id, PIN_SIGNALS);
		pause = idle && (signals_waiting || poller_is_blind()) ? IDLE_INTERVAL : INTERVAL;
	}
}

void signals_follow_pins(void)
{
	struct task *self = this_task();

	if (mask_is_mirrored(self)) {
		signal_set_mask(self, self->mask);
		return;
	}
	if (leader->kernel_mask != ~RUNTIME_SIGNALS)
		worker_set_mask(UINT64_MAX);
	signal_collect_from_worker(0);
	/* After the pin is gone. Partner: signals_route(), which passes over a mirrored mask. */
	if (signals_waiting & ~self->mask)
		attend(self, ATTENTION_SIGNAL);
}
