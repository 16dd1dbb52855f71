/* The contents of a thread's comm, stat and status, and the listings that differ. */
#include <dirent.h>
#include <unistd.h>

#include "preload/linux/calls.h"
#include "preload/linux/cpu_split.h"
#include "preload/linux/own_descriptors.h"
#include "preload/linux/procfs.h"
#include "preload/linux/real_call.h"
#include "x86/user_memory.h"

enum { STAT_STATE = 3, STAT_USER_TIME = 14, STAT_SYSTEM_TIME, US_PER_CLOCK_TICK = 10000 };
enum { DOT_ENTRIES = 2 };

struct portrait {
	int32_t tid;
	char name[THREAD_NAME_SIZE];
	bool asleep;
	struct cpu_split cpu;
	uint64_t pending, mask;
};

static bool portray(int32_t tid, struct portrait *portrait)
{
	tasks_lock_take();
	struct task *task = task_find(tid);

	if (task) {
		struct thread *thread = &task->thread;
		bool in_call = thread->fiber.on_cpu && thread->worker->call_state & CALL_ACTIVE;

		*portrait = (struct portrait){tid,
					      "",
					      thread->wait == WAITING || in_call,
					      cpu_split_of(thread),
					      task->pending,
					      task->mask};
		memcpy(portrait->name, thread->name, sizeof portrait->name - 1);
	}
	tasks_lock_release();
	return task;
}

static void rewrite_stat(struct text *out, const char *original, const struct portrait *portrait)
{
	const char *field = original;

	for (const char *at = original; *at; at++)
		if (*at == ')' && at[1])
			field = at + 2;
	text_add_number(out, portrait->tid);
	text_add(out, " (");
	text_add(out, portrait->name);
	text_add(out, ")");
	for (int number = STAT_STATE; field; number++) {
		const char *next = text_find(field, " ");

		text_add(out, " ");
		if (number == STAT_STATE)
			text_add(out, portrait->asleep ? "S" : "R");
		else if (number == STAT_USER_TIME)
			text_add_number(out, portrait->cpu.user_us / US_PER_CLOCK_TICK);
		else if (number == STAT_SYSTEM_TIME)
			text_add_number(out, portrait->cpu.system_us / US_PER_CLOCK_TICK);
		else
			text_add_bytes(out, field,
				       next ? (size_t)(next - field - 1) : strlen(field));
		field = next;
	}
}

static void rewrite_status(struct text *out, const char *line, const struct portrait *portrait)
{
	for (const char *next, *value; (next = text_find(line, "\n")); line = next) {
		if (!(value = text_find(line, ":\t")) || value > next)
			value = line;
		text_add_bytes(out, line, value - line);
		if (text_after(line, "Name:"))
			text_add(out, portrait->name);
		else if (text_after(line, "State:"))
			text_add(out, portrait->asleep ? "S (sleeping)" : "R (running)");
		else if (text_after(line, "Pid:") || text_after(line, "NSpid:"))
			text_add_number(out, portrait->tid);
		else if (text_after(line, "SigPnd:") || text_after(line, "SigBlk:"))
			text_add_hex(out, text_after(line, "SigPnd:") ? portrait->pending
								      : portrait->mask);
		else
			text_add_bytes(out, value, next - value - 1);
		text_add(out, "\n");
	}
}

bool procfs_rewrite(struct text *out, const char *file, const char *stand_ins, int32_t tid)
{
	struct portrait portrait;

	if (!portray(tid, &portrait)) {
		text_add(out, stand_ins);
		return tid == process_id; /* which lingers once it has ended */
	}
	if (text_equals(file, "stat")) {
		rewrite_stat(out, stand_ins, &portrait);
	} else if (text_equals(file, "status")) {
		rewrite_status(out, stand_ins, &portrait);
	} else {
		text_add(out, portrait.name);
		text_add(out, "\n");
	}
	return true;
}

/* The entry at or after *position, which counts the two dots and then thread slots. */
static bool next_entry(long *position, struct text *name, uint64_t *inode)
{
	int32_t tid = process_id;

	if (*position < DOT_ENTRIES) {
		text_add(name, *position ? ".." : ".");
		*inode = ++*position;
		return true;
	}
	while (*position > DOT_ENTRIES) {
		struct thread *thread = thread_from(*position - DOT_ENTRIES);

		if (!thread)
			return false;
		*position = max64(*position, thread->slot + DOT_ENTRIES);
		if ((tid = thread->tid))
			break;
	}
	++*position;
	text_add_number(name, *inode = tid);
	return true;
}

/* The real directory's offset keeps our place, so that rewinding and seeking need no help. */
static long list_threads(struct call *call)
{
	long position = sys(SYS_lseek, call->arg[0], 0, SEEK_CUR), size = 0;
	bool old_format = call->nr == SYS_getdents;

	for (long next = position; position >= 0; position = next) {
		struct {
			uint64_t inode, next;
			uint16_t size;
			char rest[14]; /* the type before the name, or in the old format last */
		} entry = {.size = sizeof entry};
		struct text name = {entry.rest + !old_format, 0, sizeof entry.rest - 1};

		if (!next_entry(&next, &name, &entry.inode))
			break;
		entry.next = next;
		entry.rest[old_format ? sizeof entry.rest - 1 : 0] = DT_DIR;
		if (size + sizeof entry > (unsigned)call->arg[2]) {
			size = size ?: -EINVAL;
			break;
		}
		if (!user_copy((char *)call->arg[1] + size, &entry, sizeof entry))
			return -EFAULT;
		size += sizeof entry;
	}
	sys(SYS_lseek, call->arg[0], position, SEEK_SET);
	return size;
}

/* Takes our descriptors out of a listing that the kernel has just written. Returns its new size. */
static long leave_out_own(char *listing, long size, bool old_format)
{
	long kept = 0;

	for (long at = 0; at < size;) {
		struct dirent64 *entry = (struct dirent64 *)(listing + at);
		const char *name = entry->d_name - old_format;
		long length = entry->d_reclen;
		bool own = *name != '.' && is_own_descriptor((int)text_number(&name, 10));

		for (long i = 0; !own && i < length; i++)
			listing[kept++] = listing[at + i];
		at += length;
	}
	return kept;
}

static long list_descriptors(struct call *call)
{
	long size, kept = 0;

	while (!kept && (size = plain_call(call)) > 0)
		kept = leave_out_own((char *)call->arg[1], size, call->nr == SYS_getdents);
	return kept ?: size;
}

long serve_getdents(struct call *call)
{
	struct descriptor *descriptor = descriptor_create((int)call->arg[0]);
	long kind = descriptor ? descriptor->kind : FILE_ORDINARY;

	if (!kind && !this_worker()->confined &&
	    (kind = on_large_stack(procfs_classify_directory, call)) > 0)
		descriptor->kind = kind;
	if (kind == FILE_DESCRIPTOR_LIST)
		return list_descriptors(call);
	return kind == FILE_TASK_LIST ? list_threads(call) : real_call(call, MAY_BLOCK);
}
