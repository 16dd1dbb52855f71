/* See output.h. */
#include "preload/report/output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/monitor.h"
#include "core/text.h"
#include "core/worker.h"
#include "preload/message.h"
#include "preload/runtime.h"
#include "vdso/clock.h"

/* Static, since a thread that falls back may have little stack. There is one writer at a time. */
static char scratch[PATH_MAX + 256];

void output_init(struct output *output, const char *option, const char *pattern)
{
	if (!pattern[0])
		return;
	output->option = option;
	output->pattern = pattern;
	if (pattern[0] != '/' && sys(SYS_getcwd, output->origin, sizeof(output->origin)) < 0)
		output->origin[0] = '\0';
}

void output_start(struct output *output, int pid)
{
	struct text path = TEXT_IN(output->path);

	output->directory = output->file = -1;
	if (!output_is_wanted(output))
		return;
	if (output->origin[0] == '/') {
		text_add(&path, output->origin);
		text_add(&path, output->origin[1] ? "/" : "");
	}
	for (const char *at = output->pattern; *at; at++) {
		if (text_after(at, "%p")) {
			text_add_number(&path, pid);
			at++;
		} else {
			text_add_bytes(&path, at, 1);
		}
	}
	output->name_at = path.length;
	while (output->name_at && output->path[output->name_at - 1] != '/')
		output->name_at--;
}

static void replace_descriptor(int *kept, int fd)
{
	if (*kept >= 0)
		sys(SYS_close, *kept);
	*kept = fd;
}

/* The directory is held open because a new user may lack the right to walk to it. */
static long open_directory(struct output *output)
{
	struct text path = TEXT_IN(scratch);
	struct stat status = {0};

	if (output->path[0] != '/')
		return -ENOENT;
	if (strlen(output->path) == sizeof(output->path) - 1)
		return -ENAMETOOLONG;
	text_add_bytes(&path, output->path, output->name_at);
	/* Root could replace the link /dev/stdout. */
	if (text_equals(scratch, "/dev/"))
		return -ENODEV;
	if (output->by_path)
		return 0;
	long fd = sys(SYS_openat, AT_FDCWD, scratch, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return output->directory >= 0 ? 0 : fd;
	replace_descriptor(&output->directory, fd);
	output->not_sticky = sys(SYS_fstat, fd, &status) == 0 && !(status.st_mode & S_ISVTX);
	return 0;
}

/* Whether what has the name now may be replaced. */
static long check_place(struct output *output, int directory, const char *name)
{
	struct stat found = {0}, ours = {0};
	long result = sys(SYS_newfstatat, directory, name, &found, AT_SYMLINK_NOFOLLOW);

	if (result < 0)
		return result == -ENOENT ? 0 : result;
	if (!S_ISREG(found.st_mode))
		return S_ISLNK(found.st_mode) ? 0 : S_ISDIR(found.st_mode) ? -EISDIR : -ENODEV;
	if (output->file >= 0 && sys(SYS_fstat, output->file, &ours) == 0 &&
	    ours.st_dev == found.st_dev && ours.st_ino == found.st_ino)
		return 0;
	long fd = sys(SYS_openat, directory, name,
		      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (fd < 0)
		return fd;
	/* A file without a name was unlocked only because its writer has just replaced it. */
	bool taken = sys(SYS_flock, fd, LOCK_SH | LOCK_NB) == -EWOULDBLOCK ||
		     (sys(SYS_fstat, fd, &found) == 0 && found.st_nlink == 0);

	sys(SYS_close, fd);
	return taken ? -EBUSY : 0;
}

static long write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		long written = sys(SYS_write, fd, bytes, size);

		if (written == -EINTR)
			continue;
		if (written <= 0)
			return written ? written : -EIO;
		bytes += written;
		size -= written;
	}
	return 0;
}

long output_replace(struct output *output, const void *bytes, size_t size)
{
	long result = open_directory(output);
	int directory = output->by_path ? AT_FDCWD : output->directory;
	size_t skipped = output->by_path ? 0 : output->name_at;
	const char *name = output->path + skipped;
	struct text draft = TEXT_IN(scratch);
	struct timespec now = {0};

	if (result == 0)
		result = output->path[output->name_at] ? check_place(output, directory, name)
						       : -EISDIR;
	if (result < 0)
		return result;
	text_add_bytes(&draft, name, output->name_at - skipped);
	text_add(&draft, ".mnthread-");
	sys(SYS_clock_gettime, CLOCK_MONOTONIC, &now); /* the program may have turned off rdtsc */
	text_add_hex(&draft, timespec_to_ns(&now));
	long fd = sys(SYS_openat, directory, scratch, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	if (fd < 0)
		return fd;
	sys(SYS_flock, fd, LOCK_EX | LOCK_NB);
	/* In a sticky directory, only a file's owner may replace it. */
	if (output->heir)
		sys(SYS_fchown, fd, output->heir, -1);
	result = write_all(fd, bytes, size);
	if (result == 0)
		result = sys(SYS_renameat, directory, scratch, directory, name);
	if (result == 0) {
		replace_descriptor(&output->file, fd);
	} else {
		sys(SYS_unlinkat, directory, scratch, 0);
		sys(SYS_close, fd);
	}
	return result;
}

long output_append(struct output *output, const void *bytes, size_t size)
{
	return write_all(output->file, bytes, size);
}

void output_leave_directory(struct output *output)
{
	replace_descriptor(&output->directory, -1);
	output->by_path = true;
}

void output_close(struct output *output)
{
	/* A mapping keeps the open file, and so its lock, without a descriptor. */
	if (output->file >= 0) {
		long page = sys(SYS_mmap, NULL, PAGE, PROT_NONE, MAP_PRIVATE, output->file, 0);

		if (!sys_failed(page))
			sys(SYS_madvise, page, PAGE, MADV_DONTFORK);
	}
	replace_descriptor(&output->file, -1);
	replace_descriptor(&output->directory, -1);
}

static void add_cause(struct text *line, long error)
{
	static const struct {
		int error;
		const char *text;
	} causes[] = {
		{ENOENT, "no such directory"},
		{ENOTDIR, "part of the path is not a directory"},
		{EISDIR, "it is a directory"},
		{ENODEV, "it is not a regular file"},
		{EACCES, "permission denied"},
		{EPERM, "operation not permitted"},
		{EROFS, "read-only file system"},
		{ENOSPC, "no space left on device"},
		{EDQUOT, "disk quota exceeded"},
		{EFBIG, "the file has reached its size limit"},
		{ENAMETOOLONG, "the name is too long"},
		{ELOOP, "too many symbolic links"},
		{ENOMEM, "out of memory"},
		{EMFILE, "too many open files"},
		{EAGAIN, "no kernel thread could be started for it"},
		{EIO, "input/output error"},
	};

	for (size_t i = 0; i < LENGTH(causes); i++) {
		if (causes[i].error == -error) {
			text_add(line, causes[i].text);
			return;
		}
	}
	text_add(line, "error ");
	text_add_number(line, -error);
}

static long print_line(void *line)
{
	message(line);
	return 0;
}

void output_complain(struct output *output, long error)
{
	enum { PATH_SHOWN = 300 };
	struct text line = TEXT_IN(scratch);

	if (error == 0 || error == -EBUSY || output->complained || !output_is_wanted(output))
		return;
	output->complained = true;
	text_add(&line, output->option);
	text_add(&line, ": cannot write ");
	for (const char *at = output->path; *at && at < output->path + PATH_SHOWN; at++)
		text_add_bytes(&line, (unsigned char)*at < ' ' ? "?" : at, 1);
	text_add(&line, ": ");
	add_cause(&line, error);
	if (runtime.active && this_worker()->role == WORKER_SERVICE)
		monitor_call(print_line, scratch);
	else
		message(scratch);
}
