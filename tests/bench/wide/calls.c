/* The cheapest syscalls, where any cost of interception shows most. */
#include "tests/bench/wide/wide.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static pid_t process, parent;

static void prepare(void)
{
	process = getpid();
	parent = getppid();
}

static void get_pid(struct runner *self)
{
	MUST(getpid() == process);
}

static void get_parent(struct runner *self)
{
	MUST(getppid() == parent);
}

static void get_tid(struct runner *self)
{
	MUST(syscall(SYS_gettid) != process);
}

static void own_instruction(struct runner *self)
{
	long result = SYS_getppid;
	__asm__ volatile("syscall" : "+a"(result)::"rcx", "r11", "memory");
	MUST(result == parent);
}

static void get_flags(struct runner *self)
{
	MUST(fcntl(STDOUT_FILENO, F_GETFL) >= 0);
}

static void get_random(struct runner *self)
{
	char bytes[16];
	MUST(getrandom(bytes, sizeof bytes, 0) == sizeof bytes);
}

static void get_cpu(struct runner *self)
{
	MUST(sched_getcpu() >= 0);
}

static void get_affinity(struct runner *self)
{
	cpu_set_t set;
	MUST(sched_getaffinity(0, sizeof set, &set) == 0 && CPU_COUNT(&set) > 0);
}

static void get_usage(struct runner *self)
{
	struct rusage usage;
	MUST(getrusage(workload->parameter, &usage) == 0);
}

static void read_cpu_clock(struct runner *self)
{
	static __thread long previous;
	struct timespec used;
	MUST(clock_gettime(workload->parameter, &used) == 0);
	long now = used.tv_sec * 1000000000 + used.tv_nsec;
	MUST(now >= previous);
	previous = now;
}

static void set_name(struct runner *self)
{
	MUST(pthread_setname_np(pthread_self(), "named") == 0);
}

#define CALL(function) REPEAT(function), .prepare = prepare, .batch = 8

const struct workload call_workloads[] = {
	{"getpid", FEW, CALL(get_pid)},
	{"getppid", USUAL, CALL(get_parent)},
	{"gettid", FEW, CALL(get_tid)},
	{"inline-syscall", FEW, CALL(own_instruction)},
	{"fcntl", FEW, CALL(get_flags)},
	{"getrandom", FEW, CALL(get_random)},
	{"sched-getcpu", FEW, REPEAT(get_cpu), .batch = BATCH},
	{"sched-getaffinity", FEW, CALL(get_affinity)},
	{"getrusage-thread", FEW, CALL(get_usage), .parameter = RUSAGE_THREAD},
	{"getrusage-process", USUAL, CALL(get_usage), .parameter = RUSAGE_SELF, .active = 2},
	{"thread-cpu-clock", FEW, CALL(read_cpu_clock), .parameter = CLOCK_THREAD_CPUTIME_ID},
	{"process-cpu-clock", FEW, CALL(read_cpu_clock), .parameter = CLOCK_PROCESS_CPUTIME_ID},
	{"set-name", FEW, CALL(set_name)},
	{0},
};
