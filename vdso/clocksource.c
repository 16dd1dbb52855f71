/* The kernel's lists of clock sources, read from /sys without libc. */
#include "vdso/clocksource.h"

#include <fcntl.h>
#include <stddef.h>

#include "x86/syscall.h"

#define DIRECTORY "/sys/devices/system/clocksource/clocksource0/"
#define LIST_SIZE 256

static bool ends_word(char c)
{
	return c == ' ' || c == '\n' || c == '\0';
}

bool clocksource_list_has(const char *list, const char *name)
{
	for (const char *word = list; *word; word++) {
		size_t same = 0;

		if (word != list && !ends_word(word[-1]))
			continue;
		while (!ends_word(name[same]) && word[same] == name[same])
			same++;
		if (same > 0 && ends_word(name[same]) && ends_word(word[same]))
			return true;
	}
	return false;
}

/* An unreadable file reads as empty. */
static void read_list(const char *path, char list[LIST_SIZE])
{
	long fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), length = 0;

	list[0] = '\0';
	if (sys_failed(fd))
		return;
	length = sys(SYS_read, fd, list, LIST_SIZE - 1);
	sys(SYS_close, fd);
	if (!sys_failed(length))
		list[length] = '\0';
}

bool clocksource_offers_tsc(void)
{
	char available[LIST_SIZE];

	/* A guest often prefers kvm-clock to a sound TSC; an unsound one is not on this list. */
	read_list(DIRECTORY "available_clocksource", available);
	return clocksource_list_has(available, "tsc");
}

bool clocksource_needs_syscall(void)
{
	char current[LIST_SIZE];

	read_list(DIRECTORY "current_clocksource", current);
	return clocksource_list_has(
		"hpet acpi_pm pit jiffies refined-jiffies hyperv_clocksource_msr", current);
}
