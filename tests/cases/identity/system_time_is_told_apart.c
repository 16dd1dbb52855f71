/* A thread's rusage and stat file tell time in the kernel from time in the program, and neither
 * ever goes down. */
#include "tests/cases/case.h"
#include "tests/cases/proc.h"

enum { PHASE_US = 200000 };

struct times {
	long user, system;
};

static struct times used(void)
{
	struct rusage usage;
	OK(getrusage(RUSAGE_THREAD, &usage));
	return (struct times){usage.ru_utime.tv_sec * 1000000 + usage.ru_utime.tv_usec,
			      usage.ru_stime.tv_sec * 1000000 + usage.ru_stime.tv_usec};
}

static void compute(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		continue;
}

static void read_random(void)
{
	static char bytes[1 << 19];
	CHECK(syscall(SYS_getrandom, bytes, sizeof bytes, 0) > 0);
}

static struct times spend_on(void (*work)(void))
{
	struct times first = used(), last = first;
	while (last.user + last.system < first.user + first.system + PHASE_US) {
		work();
		struct times now = used();
		CHECK(now.user >= last.user && now.system >= last.system);
		last = now;
	}
	return (struct times){last.user - first.user, last.system - first.system};
}

static void *body(void *arg)
{
	char text[1024];
	struct times spent = spend_on(compute), ticks;
	CHECK(spent.user > spent.system);
	spent = spend_on(read_random);
	CHECK(spent.system > spent.user);
	read_file("/proc/thread-self/stat", text, sizeof text);
	CHECK(sscanf(strrchr(text, ')'), ") %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %ld %ld",
		     &ticks.user, &ticks.system) == 2);
	CHECK(ticks.user * 10000 > PHASE_US / 3 && ticks.system * 10000 > PHASE_US / 3);
	return NULL;
}

static void *start_afresh(void *arg)
{
	struct times spent = used();
	CHECK(spent.user + spent.system < PHASE_US / 3);
	return NULL;
}

int main(void)
{
	run_all(1, body);
	run_all(1, start_afresh);
}
