/* A terminal read waits for a whole line in canonical mode. In raw mode it follows VMIN and VTIME,
 * and so can return nothing although the terminal never became readable. */
#include "tests/cases/case.h"
#include <pty.h>

static int master, slave;

static void *reader(void *arg)
{
	char text[16];
	return (void *)read(slave, text, sizeof text);
}

static long read_while_typing(const char *keys)
{
	pthread_t thread = spawn(reader, 0);
	for (; *keys; keys++) {
		sleep_ms(10);
		put_byte(master, *keys);
	}

	return (long)join(thread);
}

static void set_raw(int minimum, int tenths)
{
	struct termios mode;
	OK(tcgetattr(slave, &mode));
	cfmakeraw(&mode);
	mode.c_cc[VMIN] = minimum;
	mode.c_cc[VTIME] = tenths;
	OK(tcsetattr(slave, TCSANOW, &mode));
}

int main(void)
{
	if (openpty(&master, &slave, NULL, NULL, NULL) != 0)
		SKIP("there are no pseudo-terminals");
	CHECK(read_while_typing("abc\n") == 4);
	set_raw(3, 0);
	CHECK(read_while_typing("abc") == 3);
	set_raw(0, 1);
	CHECK(read_while_typing("") == 0);
	set_raw(0, 0);
	CHECK(read_while_typing("") == 0);
}
