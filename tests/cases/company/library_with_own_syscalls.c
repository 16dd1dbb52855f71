/* A library loaded after threads have started may block through its own syscall instruction. It can
 * be unloaded and loaded again.
 * @library
 */
#include "tests/cases/case.h"
#include "x86/syscall.h"
#include <dlfcn.h>

#ifdef LIBRARY
static __thread long tid;
long own_read(int fd, char *byte)
{
	tid = sys(SYS_gettid);
	long got = sys(SYS_read, fd, byte, 1);
	return tid == gettid() ? got : -1;
}

#else
enum { N = 12, BYTES = 100 };
static long (*own_read)(int, char *);
static int fds[2];

static void *reader(void *arg)
{
	for (int i = 0; i < BYTES; i++) {
		char byte = 0;
		CHECK(own_read(fds[0], &byte) == 1 && byte == 'x');
	}

	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[N];
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s.so", argv[0]);
	OK(pipe(fds));
	struct crowd *crowd = start_crowd(NULL);
	for (int round = 0; round < 3; round++) {
		void *library = dlopen(path, RTLD_NOW);
		CHECK(library && (own_read = dlsym(library, "own_read")));
		spawn_all(threads, N, reader);
		sleep_ms(20);
		for (int i = 0; i < N * BYTES; i++)
			put_byte(fds[1], 'x');
		join_all(threads, N);
		OK(dlclose(library));
	}

	stop_crowd(crowd);
}

#endif
