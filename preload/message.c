#include "preload/message.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/text.h"

static struct stat at_load;

void message_init(void)
{
	sys(SYS_newfstatat, 2, "", &at_load, AT_EMPTY_PATH);
}

void message(const char *line)
{
	struct stat now = {0};
	char buffer[512];
	struct text text = {buffer, 0, sizeof buffer - 1};

	if (sys(SYS_newfstatat, 2, "", &now, AT_EMPTY_PATH) != 0 || !at_load.st_ino ||
	    now.st_dev != at_load.st_dev || now.st_ino != at_load.st_ino)
		return;
	text_add(&text, "mnthread: ");
	text_add(&text, line);
	buffer[text.length] = '\n';
	sys(SYS_write, 2, buffer, text.length + 1);
}
