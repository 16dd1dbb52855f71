#include "preload/linux/cpu_split.h"

#include <sys/resource.h>

#include "core/cpu_time.h"

enum { NOTES_PER_CHUNK = 4096, LOOK_INTERVAL_US = 100 };

/* How things stood at the last question. */
struct note {
	uint32_t generation; /* of the thread's record */
	struct cpu_split thread, process;
	struct cpu_split shares; /* what the process had used since the look before */
	int64_t look_again_at;	 /* in the thread's CPU time */
};

/* By slot. Under tasks_lock. */
static struct note *chunks[THREAD_SLOTS / NOTES_PER_CHUNK];
static size_t chunks_in_use;

void cpu_splits_init(void)
{
	for (; chunks_in_use; chunks[--chunks_in_use] = NULL) /* left by the parent of a fork */
		if (chunks[chunks_in_use - 1])
			pages_unmap(chunks[chunks_in_use - 1],
				    NOTES_PER_CHUNK * sizeof(struct note));
}

/* NULL if memory is short. */
static struct note *note_about(const struct thread *thread)
{
	size_t at = thread->slot / NOTES_PER_CHUNK;

	if (!chunks[at] && !(chunks[at] = pages_map(NOTES_PER_CHUNK * sizeof(struct note))))
		return NULL;
	chunks_in_use = max64((int64_t)chunks_in_use, (int64_t)at + 1);
	struct note *note = &chunks[at][thread->slot % NOTES_PER_CHUNK];

	if (note->generation != thread->generation)
		*note = (struct note){.generation = thread->generation};
	return note;
}

static int64_t microseconds(struct timeval time)
{
	return time.tv_sec * (SECOND / MICROSECOND) + time.tv_usec;
}

static void look_at_process(struct note *note)
{
	struct rusage process = {0};

	sys(SYS_getrusage, RUSAGE_SELF, &process);
	struct cpu_split now = {microseconds(process.ru_utime), microseconds(process.ru_stime)};

	note->shares = (struct cpu_split){max64(now.user_us - note->process.user_us, 0),
					  max64(now.system_us - note->process.system_us, 0)};
	note->process = now;
}

struct cpu_split cpu_split_of(struct thread *thread)
{
	struct note *note = note_about(thread);
	int64_t total = thread_cpu_ns(thread) / MICROSECOND;

	if (!note)
		return (struct cpu_split){total, 0};
	if (total >= note->look_again_at) {
		look_at_process(note);
		note->look_again_at = total + LOOK_INTERVAL_US;
	}
	int64_t user = note->shares.user_us, system = note->shares.system_us;
	int64_t fresh = total - note->thread.user_us - note->thread.system_us;

	if (system)
		note->thread.system_us +=
			(int64_t)((unsigned __int128)fresh * system / (user + system));
	note->thread.user_us = total - note->thread.system_us;
	return note->thread;
}
