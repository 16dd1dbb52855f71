#include "preload/linux/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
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

static const char *const copied_files[] = {"comm", "stat", "status"}; /* from FILE_TASK_NAME on */

static enum file_kind kind_of_copy(const char *file)
{
	for (size_t i = 0; i < LENGTH(copied_files); i++)
		if (text_equals(file, copied_files[i]))
			return FILE_TASK_NAME + i;
	return FILE_UNKNOWN;
}

/* What follows the component `name`, or NULL. */
static const char *after_component(const char *path, const char *name)
{
	while (*path == '/')
		path++;
	const char *rest = text_after(path, name);

	return rest && (!*rest || *rest == '/') ? rest : NULL;
}

/* The kernel lets a thread write its security attributes only itself. */
static bool only_owner_writes(const char *file)
{
	return after_component(file, "attr") || after_component(file, "loginuid");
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
	    kind_of_copy(path))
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
	if (id != process_id || only_owner_writes(rest) || after_component(rest, "comm"))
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

/* Returns the kernel thread's id, or -errno. */
static long add_stand_in_path(struct text *path, int32_t tid, const char *file)
{
	long real = tid == process_id ? process_id : task_stand_in(tid);

	text_add(path, "/proc/self/task/");
	text_add_number(path, real);
	text_add(path, *file ? "/" : "");
	text_add(path, file);
	return real;
}

/* Writes the thread's version of the file to the memfd `fd`, or to a new one if that is -1. */
static long write_copy(long fd, const char *file, int32_t tid, long flags)
{
	char path[64], original[2 * PAGE], rewritten[2 * PAGE];
	struct text name = TEXT_IN(path), text = TEXT_IN(rewritten);

	if (add_stand_in_path(&name, tid, file) < 0)
		return -ESRCH;
	long length = text_read_file(path, original, sizeof original);

	if (length < 0)
		return length;
	if (!procfs_rewrite(&text, file, original, tid))
		return -ESRCH;
	if (fd < 0 && (fd = sys(SYS_memfd_create, file, flags & O_CLOEXEC ? CLOEXEC_MEMFD : 0)) < 0)
		return fd;
	sys(SYS_pwrite64, fd, rewritten, text.length, 0);
	sys(SYS_ftruncate, fd, text.length);
	return fd;
}

static long refresh_copy(struct call *call)
{
	struct descriptor *descriptor = descriptor_peek((int)call->arg[0]);
	unsigned which = descriptor->kind - FILE_TASK_NAME;

	/* A file that is not one of our copies has no seals to ask for. */
	if (which < LENGTH(copied_files) && sys(SYS_fcntl, call->arg[0], F_GET_SEALS) >= 0 &&
	    write_copy((int)call->arg[0], copied_files[which], descriptor->tid, 0) == -ESRCH)
		sys(SYS_ftruncate, call->arg[0], 0);
	return 0;
}

/* lseek and pread64. Going back to the start of a file in /proc gives its contents of now. */
long serve_reread(struct call *call)
{
	if (unlikely(descriptor_known_kind((int)call->arg[0]) >= FILE_TASK_NAME) &&
	    !call->arg[call->nr == SYS_lseek ? 1 : 3] && !this_worker()->confined)
		on_large_stack(refresh_copy, call);
	return real_call(call, MAY_BLOCK);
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

	if (own && flags & O_ACCMODE && only_owner_writes(file) && !pin_self(PIN_KERNEL_STATE))
		return -EAGAIN;
	if (add_stand_in_path(&text, target->tid, file) < 0)
		return -ENOENT;
	if (!target->is_link || opens(call))
		call->arg[has_directory(call)] = (long)path;
	result = real_call(call, MAY_BLOCK);
	if (result < 0 || !opens(call))
		return target->is_link && result > 0 ? read_thread_self(call) : result;

	enum file_kind kind = kind_of_copy(file);

	if (kind && !(flags & O_PATH) && !(kind == FILE_TASK_NAME && target->tid == process_id) &&
	    !this_worker()->confined) {
		sys(SYS_close, result);
		result = write_copy(-1, file, target->tid, flags);
	}
	return opened(result == -ESRCH ? -ENOENT : result, *file ? kind : FILE_TASK_DIRECTORY,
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

/* Starts `text` with the path of an open directory, or the current one, if that is in /proc. */
static bool add_directory(struct text *text, int fd)
{
	char link[32] = "";
	struct text name = TEXT_IN(link);

	text_add(&name, "/proc/thread-self/");
	text_add(&name, fd == AT_FDCWD ? "cwd" : "fd/");
	if (fd != AT_FDCWD)
		text_add_number(&name, fd);
	text->length = max64(sys(SYS_readlink, link, text->start, text->capacity - 1), 0);
	text->start[text->length] = 0;
	return text_after(text->start, "/proc");
}

static long may_name_a_thread(void *argument)
{
	const struct call *call = argument;
	char path[PATH_SIZE] = "";
	int32_t id;

	user_copy_string(path, (char *)call->arg[has_directory(call)], sizeof path);
	for (const char *at = path; at; at = text_find(at, "/"))
		if (after_number(at, &id) && tid_is_virtual(id))
			return true;
	return false;
}

/* A relative path that the kernel did not find may lead through a thread's id. */
static long serve_missing_path(struct call *call)
{
	char given[PATH_SIZE], path[PATH_SIZE];
	struct text text = TEXT_IN(path);

	if (user_copy_string(given, (char *)call->arg[has_directory(call)], sizeof given) <= 0 ||
	    !add_directory(&text, has_directory(call) ? (int)call->arg[0] : AT_FDCWD))
		return -ENOENT;
	text_add(&text, "/");
	text_add(&text, text_after(given, "./") ?: given);
	struct target target = resolve(path, NULL);

	return target.what == THREAD ? serve_thread_path(call, &target) : -ENOENT;
}

/* The forms of open, stat, access and readlink, and chdir. */
long serve_path(struct call *call)
{
	char start[sizeof "/proc/"] = "";

	user_copy_string(start, (char *)call->arg[has_directory(call)], sizeof start);
	if (text_equals(start, "/proc/") ||
	    (has_directory(call) && descriptor_known_kind((int)call->arg[0]) >= FILE_TASK_LIST))
		return on_large_stack(serve_proc_path, call);
	long result = serve_plain_path(call);

	if (result == -ENOENT && *start != '/' && !this_worker()->confined &&
	    on_worker_stack(may_name_a_thread, call))
		return on_large_stack(serve_missing_path, call);
	return result;
}

long procfs_classify_directory(struct call *call)
{
	char path[PATH_SIZE] = "";
	struct text text = TEXT_IN(path);
	struct stat status = {0};
	int32_t id = 0;

	/* Nothing in /proc has blocks. This costs a tenth of asking for the path. */
	sys(SYS_fstat, call->arg[0], &status);
	if (status.st_blocks || !add_directory(&text, (int)call->arg[0]))
		return FILE_ORDINARY;
	const char *rest = after_number(path + strlen("/proc"), &id);

	if (id != process_id || !rest)
		return FILE_ORDINARY;
	if (text_equals(rest, "/task"))
		return FILE_TASK_LIST;
	if (text_after(rest, "/task/"))
		rest = after_number(rest + strlen("/task/"), &id) ?: "";
	return text_equals(rest, "/fd") || text_equals(rest, "/fdinfo") ? FILE_DESCRIPTOR_LIST
									: FILE_ORDINARY;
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
