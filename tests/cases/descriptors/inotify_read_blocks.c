/* Reading an inotify descriptor blocks only the caller, until the event happens. */
#include "tests/cases/case.h"
#include <sys/inotify.h>

enum { N = 8 };
static int watchers[N];

static void *reader(void *arg)
{
	struct inotify_event event;
	CHECK(read(watchers[(long)arg], &event, sizeof event) == sizeof event &&
	      event.mask == IN_MODIFY);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	char *path = temp_path(0);
	int file = open(path, O_WRONLY | O_CREAT, 0600);
	for (int i = 0; i < N; i++)
		CHECK(inotify_add_watch(watchers[i] = inotify_init(), path, IN_MODIFY) >= 0);
	spawn_all(threads, N, reader);
	settle();
	put_byte(file, 'x');
	join_all(threads, N);
}
