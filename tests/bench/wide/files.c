/* Files in the page cache, a file to each thread: calls that might block, but never do. */
#include "tests/bench/wide/wide.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

enum { BLOCK = 4096, BLOCKS = 16, FILE_SIZE = BLOCK * BLOCKS };

static int *files, null_device;

/* Every block starts with its own offset. */
static void write_block(int fd, off_t offset)
{
	static __thread off_t block[BLOCK / sizeof(off_t)];
	block[0] = offset;
	MUST(pwrite(fd, block, BLOCK, offset) == BLOCK);
}

static void prepare(void)
{
	files = per_thread(sizeof *files);
	for (long i = 0; i < thread_count; i++) {
		FILE *file = tmpfile();
		MUST(file);
		files[i] = fileno(file);
		for (off_t offset = 0; offset < FILE_SIZE; offset += BLOCK)
			write_block(files[i], offset);
	}
	MUST((null_device = open("/dev/null", O_WRONLY)) >= 0);
}

static off_t next_offset(const struct runner *self)
{
	return self->laps % BLOCKS * BLOCK;
}

static void read_at(struct runner *self)
{
	off_t data[FILE_SIZE / sizeof(off_t)], size = workload->parameter;
	off_t offset = size == FILE_SIZE ? 0 : next_offset(self);
	MUST(pread(files[self->id], data, size, offset) == size && data[0] == offset);
}

static void seek_and_read(struct runner *self)
{
	off_t data, offset = next_offset(self);
	MUST(lseek(files[self->id], offset, SEEK_SET) == offset);
	MUST(read(files[self->id], &data, sizeof data) == sizeof data && data == offset);
}

static void write_at(struct runner *self)
{
	write_block(files[self->id], next_offset(self));
}

static void write_log_line(struct runner *self)
{
	static const char line[] = "127.0.0.1 GET /index.html 200\n";
	if (self->laps % 1024 == 0)
		MUST(lseek(files[self->id], 0, SEEK_SET) == 0);
	MUST(write(files[self->id], line, sizeof line) == sizeof line);
}

static void write_to_null(struct runner *self)
{
	MUST(write(null_device, "x", 1) == 1);
}

static void send_file(struct runner *self)
{
	MUST(sendfile(null_device, files[self->id], &(off_t){0}, FILE_SIZE) == FILE_SIZE);
}

static void open_and_close(struct runner *self)
{
	int fd = open("/etc/passwd", O_RDONLY);
	MUST(fd >= 0 && close(fd) == 0);
}

static void duplicate_and_close(struct runner *self)
{
	int fd = dup(files[self->id]);
	MUST(fd >= 0 && close(fd) == 0);
}

static void stat_path(struct runner *self)
{
	struct stat status;
	MUST(stat("/etc/passwd", &status) == 0 && S_ISREG(status.st_mode));
}

static void stat_descriptor(struct runner *self)
{
	struct stat status;
	MUST(fstat(files[self->id], &status) == 0 && status.st_size == FILE_SIZE);
}

static void read_by_stdio(struct runner *self)
{
	char line[256];
	FILE *file = fopen("/etc/passwd", "r");
	MUST(file && fgets(line, sizeof line, file) && strchr(line, ':') && fclose(file) == 0);
}

static void list_directory(struct runner *self)
{
	DIR *directory = opendir("/");
	MUST(directory);
	int entries = 0;
	while (readdir(directory))
		entries++;
	MUST(entries > 2 && closedir(directory) == 0);
}

static void lock_file(struct runner *self)
{
	MUST(flock(files[self->id], LOCK_EX) == 0 && flock(files[self->id], LOCK_UN) == 0);
}

#define ON_FILES(function) REPEAT(function), .prepare = prepare

const struct workload file_workloads[] = {
	{"file-pread-4k", USUAL, ON_FILES(read_at), .parameter = BLOCK},
	{"file-pread-64k", FEW, ON_FILES(read_at), .parameter = FILE_SIZE},
	{"file-seek-read", USUAL, ON_FILES(seek_and_read)},
	{"file-pwrite-4k", USUAL, ON_FILES(write_at)},
	{"file-write-line", USUAL, ON_FILES(write_log_line)},
	{"file-write-null", FEW, ON_FILES(write_to_null)},
	{"file-sendfile", FEW, ON_FILES(send_file)},
	{"file-open-close", USUAL, REPEAT(open_and_close)},
	{"file-dup-close", FEW, ON_FILES(duplicate_and_close)},
	{"file-stat", FEW, REPEAT(stat_path)},
	{"file-fstat", FEW, ON_FILES(stat_descriptor)},
	{"file-stdio", USUAL, REPEAT(read_by_stdio)},
	{"file-readdir", FEW, REPEAT(list_directory)},
	{"file-flock", FEW, ON_FILES(lock_file)},
	{0},
};
