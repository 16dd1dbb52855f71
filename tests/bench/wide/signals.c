/* Masks, handlers, faults, and signals between threads. */
#include "tests/bench/wide/wide.h"

#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

enum receipt { BY_SIGWAIT, BY_SIGSUSPEND, BY_SIGNALFD };

static __thread volatile long handled;
static __thread sigjmp_buf recovery;
static sigset_t blocked; /* SIGUSR2, in every thread */
static sem_t delivered;
static volatile char *forbidden;
static atomic_bool *stopped;

static void count(int number)
{
	handled++;
}

static void announce(int number)
{
	sem_post(&delivered);
}

static void recover(int number)
{
	siglongjmp(recovery, 1);
}

static void prepare(void)
{
	signal(SIGUSR1, count);
	signal(SIGUSR2, count);
	signal(SIGRTMIN, announce);
	signal(SIGSEGV, recover);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, &blocked, NULL);
	sem_init(&delivered, 0, 0);
	forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	stopped = per_thread(sizeof *stopped);
}

static void change_mask(struct runner *self)
{
	sigset_t all, before;
	sigfillset(&all);
	MUST(pthread_sigmask(SIG_SETMASK, &all, &before) == 0 && sigismember(&before, SIGUSR2));
	MUST(pthread_sigmask(SIG_SETMASK, &before, NULL) == 0);
}

static void change_action(struct runner *self)
{
	MUST(signal(SIGUSR1, count) == count);
}

static void signal_self(struct runner *self)
{
	MUST(raise(SIGUSR1) == 0 && handled == self->laps);
}

static void signal_process(struct runner *self)
{
	MUST(sigqueue(getpid(), SIGRTMIN, (union sigval){0}) == 0);
	while (sem_wait(&delivered) != 0)
		MUST(errno == EINTR);
}

static void fault(struct runner *self)
{
	if (sigsetjmp(recovery, 1) == 0) {
		*forbidden = 1;
		MUST(!"the store faults");
	}
}

static void receive(int fd)
{
	struct signalfd_siginfo record;
	sigset_t none;
	sigemptyset(&none);
	long before = handled;
	if (workload->parameter == BY_SIGWAIT)
		MUST(sigwaitinfo(&blocked, NULL) == SIGUSR2);
	else if (workload->parameter == BY_SIGNALFD)
		MUST(read(fd, &record, sizeof record) == sizeof record &&
		     record.ssi_signo == SIGUSR2);
	else
		MUST(sigsuspend(&none) < 0 && handled == before + 1);
}

static void pair(struct runner *self)
{
	pthread_t partner = runners[self->id ^ 1].thread;
	int fd = workload->parameter == BY_SIGNALFD ? signalfd(-1, &blocked, 0) : -1;
	if (!leads(self)) {
		for (receive(fd); !stopped[self->id]; receive(fd))
			MUST(pthread_kill(partner, SIGUSR2) == 0);
		return;
	}
	while (running(self)) {
		MUST(pthread_kill(partner, SIGUSR2) == 0);
		receive(fd);
	}
	stopped[self->id ^ 1] = true;
	MUST(pthread_kill(partner, SIGUSR2) == 0);
}

/* As a collector stops the world: the target is busy, and makes no call. */
static void interrupt_spinner(struct runner *self)
{
	if (!leads(self)) {
		while (!stopped[self->id])
			continue;
		return;
	}
	while (running(self))
		MUST(pthread_kill(runners[self->id ^ 1].thread, SIGRTMIN) == 0 &&
		     sem_wait(&delivered) == 0);
	stopped[self->id ^ 1] = true;
}

const struct workload signal_workloads[] = {
	{"signal-mask", USUAL, REPEAT(change_mask), .prepare = prepare},
	{"signal-action", FEW, REPEAT(change_action), .prepare = prepare},
	{"signal-raise", USUAL, REPEAT(signal_self), .prepare = prepare},
	{"signal-process", ALL, REPEAT(signal_process), .prepare = prepare, .active = 1},
	{"signal-fault", FEW, REPEAT(fault), .prepare = prepare},
	{"signal-sigwait-pairs", ALL, pair, prepare, .parameter = BY_SIGWAIT},
	{"signal-handler-pairs", USUAL, pair, prepare, .parameter = BY_SIGSUSPEND},
	{"signal-signalfd-pairs", USUAL, pair, prepare, .parameter = BY_SIGNALFD},
	{"signal-running-thread", FEW, interrupt_spinner, .prepare = prepare},
	{0},
};
