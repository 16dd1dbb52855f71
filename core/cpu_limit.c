#include "core/cpu_limit.h"

#include <limits.h>

#include "core/scheduler.h"
#include "core/text.h"

static int64_t cpus_in_affinity(int tid)
{
	uint64_t mask[128] = {0};
	long size = sys(SYS_sched_getaffinity, tid, sizeof mask, mask);
	int64_t cpus = 0;

	for (long i = 0; i < size / 8; i++)
		for (uint64_t bits = mask[i]; bits; bits &= bits - 1)
			cpus++;
	return cpus ?: MAX_PROCESSORS;
}

/* Reads up to two numbers from a file in `directory`; "max" and "-1" read as 0. */
static uint64_t read_numbers(struct text directory, const char *file, uint64_t *second)
{
	char content[64];
	const char *at = content;

	text_add(&directory, file);
	text_read_file(directory.start, content, sizeof content);
	uint64_t first = text_number(&at, 10);

	if (second)
		*second = text_number(&at, 10);
	return first;
}

/* Takes a line of /proc/self/cgroup. A quota on any ancestor applies too. */
static void apply_quotas(const char *line, void *state)
{
	int64_t *limit = state;
	const char *unified = text_after(line, "0::");
	const char *group = unified ?: text_find(line, ":cpu:") ?: text_find(line, ":cpu,cpuacct:");
	char path[PATH_MAX];
	struct text directory = TEXT_IN(path);

	if (!group)
		return;
	text_add(&directory, unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
	size_t root = directory.length;

	text_add(&directory, text_equals(group, "/") ? "" : group);
	for (;;) {
		uint64_t period = 0;
		uint64_t quota = unified ? read_numbers(directory, "/cpu.max", &period)
					 : read_numbers(directory, "/cpu.cfs_quota_us", NULL);

		if (quota && !unified)
			period = read_numbers(directory, "/cpu.cfs_period_us", NULL);
		if (quota && period)
			*limit = min64(*limit, (int64_t)((quota + period - 1) / period));
		if (directory.length <= root)
			return;
		while (path[--directory.length] != '/' && directory.length > root)
			continue;
	}
}

uint32_t cpu_limit(int tid)
{
	int64_t limit = min64(cpus_in_affinity(tid), MAX_PROCESSORS);

	if (limit > 1)
		text_read_lines("/proc/self/cgroup", apply_quotas, &limit);
	return limit;
}
