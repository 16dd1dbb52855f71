/* A robust mutex, with priority inheritance or without, passes on with EOWNERDEAD between this
 * process and one without the library: when its thread ends here, and when that one is killed. */
#include "tests/cases/case.h"
#include "tests/cases/locks/shared_locks.h"

static struct {
	pthread_mutex_t mutexes[2];
	int held_here, held_there;
} * shared;

static void *die_holding(void *arg)
{
	OK(pthread_mutex_lock(&shared->mutexes[(long)arg]));
	ADD(shared->held_here, 1);
	settle();
	return NULL;
}

static void *inherit(void *arg)
{
	CHECK(pthread_mutex_lock(&shared->mutexes[(long)arg]) == EOWNERDEAD);
	OK(pthread_mutex_consistent(&shared->mutexes[(long)arg]));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[2];
	int fd = argc == 2 ? 0 : memfd_create("shared", 0);
	shared = map_shared(fd, sizeof *shared);
	if (argc == 2) {
		AWAIT(LOAD(shared->held_here) == 2);
		inherit((void *)0);
		inherit((void *)1);
		STORE(shared->held_there, 1);
		pause();
	}

	init_shared_mutex(&shared->mutexes[0], ROBUST);
	init_shared_mutex(&shared->mutexes[1], ROBUST | INHERIT);
	pid_t native = start_native_self(fd);
	run_all(2, die_holding);
	AWAIT(LOAD(shared->held_there));
	spawn_all(threads, 2, inherit);
	settle();
	OK(kill(native, SIGKILL));
	join_all(threads, 2);
	CHECK(reap(native) == -SIGKILL);
}
