#include "preload/linux/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload/linux/calls.h"
#include "preload/linux/real_call.h"
#include "x86/user_memory.h"

enum { PATH_SIZE = 256, CLOEXEC_MEMFD = 1, OPENAT2 = 437 };

/* What a path means. */
struct target {
	enum { ELSEWHERE, TASK_LIST, THREAD } what;
	int32_t tid;
	const char *rest; /* below the thread's directory: empty, or from a slash on */
	bool is_link;	  /* /proc/thread-self itself */
};

static bool has_directory(const struct call *call)
{
	return call->nr > SYS_readlink; /* the calls that came later all take one */
}

static bool opens(const struct call *call)
{
	return call->nr == SYS_open || call->nr == SYS_openat || call->nr == OPENAT2;
}

/* What follows the component `name`, or NULL. */
static const char *after_component(const char *path, const char *name)
{
	while (*path == '/')
		path++;
	const char *rest = text_after(path, name);

	return rest && (!*rest || *rest == '/') ? rest : NULL;
}

static const char *after_number(const char *path, int32_t *number)
{
	while (*path == '/')
		path++;
	if (*path < '1' || *path > '9')
		return NULL;
	uint64_t value = text_number(&path, 10);

	*number = value > INT32_MAX ? 0 : (int32_t)value;
	return !*path || *path == '/' ? path : NULL;
}

static struct target in_task_list(const char *path)
{
	struct target target = {.what = THREAD};

	if (after_component(path, ""))
		return (struct target){.what = TASK_LIST};
	if (!(target.rest = after_number(path, &target.tid)) || !tid_is_ours(target.tid))
		target.what = ELSEWHERE;
	return target;
}

static struct target resolve(const char *path, struct descriptor *directory)
{
	const char *in_proc = *path == '/' ? after_component(path, "proc") : NULL, *rest;
	int32_t id = process_id;

	if (*path != '/' && directory && directory->kind == FILE_TASK_LIST && *path)
		return in_task_list(path);
	if (*path != '/' && directory && directory->kind == FILE_TASK_DIRECTORY &&
	    procfs_rewrites(path))
		return (struct target){THREAD, directory->tid, path, false};
	if (!in_proc)
		return (struct target){0};
	if ((rest = after_component(in_proc, "thread-self")))
		return (struct target){THREAD, this_thread()->tid, rest, !*rest};
	if (!(rest = after_component(in_proc, "self")) && !(rest = after_number(in_proc, &id)))
		return (struct target){0};
	if (id != process_id && !tid_is_virtual(id))
		return (struct target){0};
	if (after_component(rest, "task"))
		return in_task_list(after_component(rest, "task"));
	if (id != process_id || after_component(rest, "attr"))
		return (struct target){THREAD, id, rest, false};
	return (struct target){0};
}

static long open_flags(const struct call *call)
{
	uint64_t flags = call->arg[call->nr == SYS_open ? 1 : 2];

	if (call->nr == OPENAT2 && !user_load64((void *)call->arg[2], &flags))
		return 0;
	return (long)flags;
}

/* Puts a memfd with the thread's version of the file in place of the stand-in's, `fd`. */
static long substitute(int fd, const char *path, const char *file, int32_t tid, long flags)
{
	char original[2 * PAGE], rewritten[2 * PAGE];
	struct text text = TEXT_IN(rewritten);

	sys(SYS_close, fd);
	text_read_file(path, original, sizeof original);
	if (!procfs_rewrite(&text, file, original, tid))
		return -ENOENT;
	long copy = sys(SYS_memfd_create, file, flags & O_CLOEXEC ? CLOEXEC_MEMFD : 0);

	if (copy >= 0)
		sys(SYS_pwrite64, copy, rewritten, text.length, 0);
	return copy;
}

static long opened(long fd, enum file_kind kind, int32_t tid)
{
	struct descriptor *descriptor =
		fd >= 0 ? descriptor_opened((int)fd, kind, NOT_EXCLUSIVE) : NULL;

	if (descriptor)
		descriptor->tid = tid;
	return fd;
}

static long read_thread_self(const struct call *call)
{
	const long *arg = call->arg + has_directory(call);
	char link[32];
	struct text text = TEXT_IN(link);

	text_add_number(&text, process_id);
	text_add(&text, "/task/");
	text_add_number(&text, this_thread()->tid);
	long length = min64((int64_t)text.length, (int)arg[2]);

	return user_copy((void *)arg[1], link, length) ? length : -EFAULT;
}

static long serve_thread_path(struct call *call, const struct target *target)
{
	const char *file = target->rest + (*target->rest == '/');
	bool own = target->tid == this_thread()->tid;
	long flags = opens(call) ? open_flags(call) : 0, result;
	char path[PATH_SIZE + 32];
	struct text text = TEXT_IN(path);

	/* The kernel lets a thread write its security attributes only itself. */
	if (own && flags & O_ACCMODE && after_component(file, "attr") &&
	    !pin_self(PIN_KERNEL_STATE))
		return -EAGAIN;
	long real = target->tid == process_id ? process_id : task_stand_in(target->tid);

	if (real < 0)
		return -ENOENT;
	text_add(&text, "/proc/self/task/");
	text_add_number(&text, real);
	text_add(&text, *target->rest ? "/" : "");
	text_add(&text, file);
	if (!target->is_link || opens(call))
		call->arg[has_directory(call)] = (long)path;
	result = real_call(call, MAY_BLOCK);
	if (result < 0 || !opens(call))
		return target->is_link && result > 0 ? read_thread_self(call) : result;

	bool is_name = text_equals(file, "comm");

	if (procfs_rewrites(file) && !(flags & O_PATH) && !(is_name && target->tid == process_id) &&
	    !this_worker()->confined)
		result = substitute((int)result, path, file, target->tid, flags);
	return opened(result,
		      is_name ? FILE_TASK_NAME
		      : *file ? FILE_UNKNOWN
			      : FILE_TASK_DIRECTORY,
		      target->tid);
}

static long serve_plain_path(struct call *call)
{
	long result = real_call(call, MAY_BLOCK);

	return opens(call) ? opened(result, FILE_UNKNOWN, 0) : result;
}

static long serve_proc_path(struct call *call)
{
	char path[PATH_SIZE];
	long length = user_copy_string(path, (char *)call->arg[has_directory(call)], sizeof path);
	struct descriptor *directory =
		has_directory(call) ? descriptor_peek((int)call->arg[0]) : NULL;
	struct target target = {0};

	if (length >= 0 && length < PATH_SIZE - 1)
		target = resolve(path, directory);
	if (target.what == THREAD)
		return serve_thread_path(call, &target);
	if (target.what == TASK_LIST && opens(call))
		return opened(real_call(call, MAY_BLOCK), FILE_TASK_LIST, 0);
	return serve_plain_path(call);
}

/* The forms of open, stat, access and readlink. */
long serve_path(struct call *call)
{
	char start[sizeof "/proc/"];

	if ((user_copy_string(start, (char *)call->arg[has_directory(call)], sizeof start) > 0 &&
	     text_equals(start, "/proc/")) ||
	    (has_directory(call) && descriptor_known_kind((int)call->arg[0]) >= FILE_TASK_LIST))
		return on_large_stack(serve_proc_path, call);
	return serve_plain_path(call);
}

long procfs_write_name(struct descriptor *descriptor, struct call *call)
{
	char name[THREAD_NAME_SIZE] = "";
	size_t length = (size_t)call->arg[2] < sizeof name ? (size_t)call->arg[2] : sizeof name - 1;

	if (!user_copy(name, (void *)call->arg[1], length))
		return -EFAULT;
	tasks_lock_take();
	struct task *task = task_find(descriptor->tid);

	if (task)
		memcpy(task->thread.name, name, sizeof name);
	tasks_lock_release();
	if (descriptor->tid == process_id)
		return plain_call(call);
	return task ? call->arg[2] : -ESRCH;
}
