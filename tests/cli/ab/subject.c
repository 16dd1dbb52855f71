/*
 * A program whose true behaviour the tests know.
 *   subject work MILLIONS       a fixed amount of computing, on a second thread
 *   subject hold THREADS MIB    that many threads and that much memory, for half a second
 *   subject listen PORT         a threaded server that does nothing
 *   subject forbid-jit COMMAND  runs the command where no code may be written; 77 if it cannot
 */
#include <arpa/inet.h>
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { SET_MDWE = 65, EXIT_SKIP = 77 };

static void *compute(void *millions)
{
	unsigned long state = 1;

	for (long i = 0; i < (long)millions * 1000000; i++) {
		state = state * state + 1;
		__asm__ volatile("" : "+r"(state));
	}
	return NULL;
}

static void *sleep_for_good(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static pthread_t start(void *(*function)(void *), long argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, (void *)argument) != 0)
		errx(1, "cannot start a thread");
	return thread;
}

static int hold(long threads, long mebibytes)
{
	for (long i = 0; i < threads; i++)
		start(sleep_for_good, 0);
	if (mmap(NULL, mebibytes << 20, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
		err(1, "mmap");
	return usleep(500000);
}

static int serve(long port)
{
	struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	pthread_t sleeper = start(sleep_for_good, 0);

	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, 1))
		err(1, "listen");
	return pthread_join(sleeper, NULL);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "too few arguments");
	long number = strtol(argv[2], NULL, 10);

	if (strcmp(argv[1], "work") == 0)
		return pthread_join(start(compute, number), NULL);
	if (strcmp(argv[1], "hold") == 0 && argc == 4)
		return hold(number, strtol(argv[3], NULL, 10));
	if (strcmp(argv[1], "listen") == 0)
		return serve(number);
	if (strcmp(argv[1], "forbid-jit") != 0)
		errx(2, "unknown mode %s", argv[1]);
	if (prctl(SET_MDWE, 1UL, 0UL, 0UL, 0UL) != 0)
		return EXIT_SKIP;
	execv(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
