/* fgets and fprintf block inside libc while holding the stream lock. Other threads keep running,
 * and every line arrives whole, exactly once. */
#include "tests/cases/case.h"

enum { N = 24, LINES = 100 };
static FILE *in, *out;
static int seen[N][LINES];

static void *reader(void *arg)
{
	char line[512];
	while (fgets(line, sizeof line, in)) {
		unsigned id, number;
		CHECK(strlen(line) == 301 && sscanf(line, "%u %u", &id, &number) == 2);
		CHECK(id < N && number < LINES && ADD(seen[id][number], 1) == 1);
	}
	CHECK(feof(in) && !ferror(in));
	return NULL;
}

static void *writer(void *id)
{
	for (int number = 0; number < LINES; number++) {
		flockfile(out);
		CHECK(fprintf(out, "%100ld", (long)id) == 100);
		if (number % 25 == 0)
			reschedule(number);
		CHECK(fprintf(out, "%200d\n", number) == 201);
		funlockfile(out);
	}
	return NULL;
}

int main(void)
{
	pthread_t readers[N];
	int fds[2];
	OK(pipe(fds));
	CHECK(fcntl(fds[1], F_SETPIPE_SZ, 4096) > 0);
	CHECK((in = fdopen(fds[0], "r")) && (out = fdopen(fds[1], "w")));
	spawn_all(readers, N, reader);
	settle();
	run_all(N, writer);
	OK(fclose(out));
	join_all(readers, N);
	for (int i = 0; i < N * LINES; i++)
		CHECK(seen[i / LINES][i % LINES] == 1);
}
