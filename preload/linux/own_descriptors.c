#include "preload/linux/own_descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "preload/linux/signal.h"

enum { FIRST_CHOICE = 1024, HEADROOM = 64, SPARE_NUMBERS = 2 * POLLER_DESCRIPTORS };

_Atomic int own_descriptors_crowded_at;

/* Held while they move, for which the soft limit may be raised. */
static struct lock lock;

/* Raises the soft limit a little, if the hard one allows. Returns the limit now in force. */
static int64_t stretch_limit(struct rlimit *programs)
{
	*programs = (struct rlimit){FIRST_CHOICE, FIRST_CHOICE};
	sys(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, programs);
	struct rlimit raised = *programs;

	raised.rlim_cur = min64((int64_t)raised.rlim_cur + SPARE_NUMBERS, (int64_t)raised.rlim_max);
	if (raised.rlim_cur == programs->rlim_cur ||
	    sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, NULL))
		return (int64_t)programs->rlim_cur;
	return (int64_t)raised.rlim_cur;
}

static void restore_limit(const struct rlimit *programs, int64_t stretched)
{
	if (stretched != (int64_t)programs->rlim_cur)
		sys(SYS_prlimit64, 0, RLIMIT_NOFILE, programs, NULL);
}

/* The first free number from `wanted` on; failing that, ever lower ones. */
static long duplicate_from(int fd, int64_t wanted)
{
	for (int64_t step = 1;; wanted -= step, step *= 2) {
		long copy = sys(SYS_fcntl, fd, F_DUPFD_CLOEXEC, max64(wanted, 0));

		if (copy >= 0 || wanted <= 0 || copy == -EBADF)
			return copy;
	}
}

static int64_t choose_place(int64_t wanted, const struct rlimit *programs, int64_t stretched)
{
	int64_t highest = min64((int64_t)programs->rlim_cur, stretched - POLLER_DESCRIPTORS);

	own_descriptors_crowded_at = wanted < highest ? (int)(wanted - HEADROOM) : INT32_MAX;
	return min64(wanted, highest);
}

void own_descriptors_open(void)
{
	static const uint64_t routed = ~RUNTIME_SIGNALS;
	const struct call makers[POLLER_DESCRIPTORS] = {
		{SYS_epoll_create1, {O_CLOEXEC}},
		{SYS_eventfd2, {0, O_CLOEXEC | O_NONBLOCK}},
		{SYS_signalfd4, {-1, (long)&routed, sizeof routed, O_CLOEXEC | O_NONBLOCK}}};
	int fds[POLLER_DESCRIPTORS] = {-1, -1, -1};
	struct rlimit programs;
	int64_t stretched = stretch_limit(&programs), place = 0;
	bool complete = true;

	lock = (struct lock){0};
	for (int i = 0; i < POLLER_DESCRIPTORS && complete; i++) {
		int first = (int)plain_call(&makers[i]);

		place = place
				?: choose_place(max64(FIRST_CHOICE, 2L * first), &programs,
						stretched);
		fds[i] = first < 0 || first >= place ? first : (int)duplicate_from(first, place);
		if (fds[i] != first)
			sys(SYS_close, first);
		complete = fds[i] >= 0;
	}
	restore_limit(&programs, stretched);
	if (complete && poller_init(fds, signals_route) == 0)
		return;
	for (int i = 0; i < POLLER_DESCRIPTORS; i++) {
		sys(SYS_close, fds[i]);
		fds[i] = -1;
	}
	own_descriptors_crowded_at = INT32_MAX;
	poller_init(fds, signals_route);
}

void own_descriptors_close(void)
{
	for (int i = 0; i < POLLER_DESCRIPTORS; i++)
		sys(SYS_close, poller_fds[i]);
}

static void move(int which, int64_t place, bool must)
{
	int old = poller_fds[which];
	long copy = old < place || must ? duplicate_from(old, place) : -1;

	if (copy >= 0 && (copy > old || must)) {
		poller_renumber(which, (int)copy);
		copy = old;
	}
	if (copy >= 0)
		sys(SYS_close, copy);
}

void own_descriptors_make_room(int fd)
{
	struct rlimit programs;

	if (this_worker()->confined || poller_is_blind())
		return;
	lock_take(&lock, RANK_OWN_DESCRIPTORS);
	if (fd >= own_descriptors_crowded_at || is_own_descriptor(fd)) {
		int64_t stretched = stretch_limit(&programs), wanted = FIRST_CHOICE;

		while (wanted <= fd + 2L * HEADROOM)
			wanted *= 2;
		int64_t place = choose_place(wanted, &programs, stretched);

		for (int i = 0; i < POLLER_DESCRIPTORS; i++)
			move(i, place, poller_fds[i] == fd);
		restore_limit(&programs, stretched);
	}
	lock_release(&lock, RANK_OWN_DESCRIPTORS);
}

long own_descriptors_limit_call(struct call *call, bool changes)
{
	lock_take(&lock, RANK_OWN_DESCRIPTORS);
	long result = plain_call(call);

	if (changes && !poller_is_blind()) /* there may be room above them again */
		own_descriptors_crowded_at = (int)max64(poller_fds[0] - HEADROOM, 0);
	lock_release(&lock, RANK_OWN_DESCRIPTORS);
	return result;
}

int duplicate_out_of_the_way(int fd)
{
	return (int)duplicate_from(fd, poller_fds[0]);
}
