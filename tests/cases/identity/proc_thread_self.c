/* /proc/thread-self leads to the calling thread: its link, name, stat and status. */
#include "tests/cases/case.h"
#include "tests/cases/proc.h"

static void *body(void *arg)
{
	char text[1024] = "", expected[64], name[16];
	snprintf(expected, sizeof expected, "%d/task/%d", getpid(), gettid());
	CHECK(readlink("/proc/thread-self", text, sizeof text - 1) > 0);
	OK(strcmp(text, expected));
	snprintf(name, sizeof name, "number %d", (short)(long)arg);
	OK(prctl(PR_SET_NAME, name));
	reschedule(0);
	read_file("/proc/thread-self/comm", text, sizeof text);
	CHECK(strncmp(text, name, strlen(name)) == 0 && text[strlen(name)] == '\n');
	read_file("/proc/thread-self/stat", text, sizeof text);
	snprintf(expected, sizeof expected, "%d (%s) R ", gettid(), name);
	OK(strncmp(text, expected, strlen(expected)));
	CHECK(number_in("/proc/thread-self/status", "\nPid:") == gettid());
	CHECK(number_in("/proc/thread-self/status", "\nTgid:") == getpid());
	return NULL;
}

int main(void)
{
	run_all(12, body);
}
