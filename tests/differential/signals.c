/*
 * Steps that send signals. Only NOISE is ever unblocked between steps: it lands in the middle of
 * whatever its target is doing, and each one sent must arrive once, at the right thread.
 */
#include "tests/differential/program.h"

#include <fenv.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

#define NOISE SIGRTMIN
#define MESSAGE (SIGRTMIN + 1)
#define PROCESS_MESSAGE (SIGRTMIN + 2)
#define INTERRUPT SIGUSR1
#define HELD SIGUSR2

enum { ALTERNATE_STACK_SIZE = 1 << 16 };

__thread volatile long handlers_run;
static atomic_long noise_owed[MOST_THREADS];
static __thread volatile long interrupts, held_seen;
static __thread sigjmp_buf recovery;
static __thread char *volatile fault_frame, *volatile fault_address;

static sigset_t only(int number)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, number);
	return set;
}

static void set_blocked(int number, bool blocked)
{
	sigset_t set = only(number), before;
	MUST(pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &set, &before) == 0);
	MUST(sigismember(&before, number) != blocked);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved = errno;
	handlers_run++;
	if (number == SIGSEGV) {
		fault_frame = __builtin_frame_address(0);
		if (info->si_addr != fault_address)
			abort(); /* a real crash */
		siglongjmp(recovery, 1);
	} else if (number == NOISE) {
		MUST(self && info->si_value.sival_int == self->id && noise_owed[self->id]-- > 0);
		if (handlers_run % 4 == 0)
			poll(NULL, 0, handlers_run % 32 == 0); /* a handler may block too */
	}
	interrupts += number == INTERRUPT;
	held_seen += number == HELD;
	errno = saved;
}

void prepare_signals(void)
{
	const int handled[] = {NOISE, INTERRUPT, HELD, SIGSEGV};
	const int blocked[] = {MESSAGE, PROCESS_MESSAGE, INTERRUPT, HELD, SIGPIPE, SIGCHLD};
	for (size_t i = 0; i < COUNT_OF(handled); i++) {
		struct sigaction action = {.sa_sigaction = on_signal,
					   .sa_mask = only(NOISE),
					   .sa_flags = SA_SIGINFO | SA_ONSTACK |
						       (handled[i] == INTERRUPT ? 0 : SA_RESTART)};
		MUST(sigaction(handled[i], &action, NULL) == 0);
	}
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < COUNT_OF(blocked); i++)
		sigaddset(&set, blocked[i]);
	MUST(pthread_sigmask(SIG_SETMASK, &set, NULL) == 0);
}

void await_noise(void)
{
	sigset_t usual, quiet = only(NOISE);
	MUST(pthread_sigmask(SIG_BLOCK, &quiet, &usual) == 0);
	while (noise_owed[self->id])
		sigsuspend(&usual);
}

static void make_noise(void)
{
	for (long count = 1 + choose(8); count--;) {
		int target = choose(actor_count);
		noise_owed[target]++;
		MUST(pthread_sigqueue(actors[target].thread, NOISE,
				      (union sigval){.sival_int = target}) == 0);
		dawdle();
	}
}

static int receive(int number, int fd)
{
	sigset_t set = only(number);
	struct signalfd_siginfo details;
	siginfo_t info;
	if (fd >= 0) {
		MUST(read(fd, &details, sizeof details) == sizeof details);
		MUST((int)details.ssi_signo == number && (pid_t)details.ssi_pid == getpid());
		return details.ssi_int;
	}
	MUST(UNINTERRUPTED(sigwaitinfo(&set, &info)) == number);
	MUST(info.si_code == SI_QUEUE && info.si_pid == getpid());
	return info.si_value.sival_int;
}

/* Queued signals arrive in order, whether sent to the thread or to the whole process. */
static void queue_messages(void)
{
	static pthread_mutex_t sole_receiver = PTHREAD_MUTEX_INITIALIZER;
	int number = choose(2) ? MESSAGE : PROCESS_MESSAGE, fd = -1;
	sigset_t set = only(number);
	meet_partner();
	if (self->role == 0) {
		MUST(number == MESSAGE || pthread_mutex_lock(&sole_receiver) == 0);
		MUST(whim(2) || (fd = signalfd(-1, &set, 0)) >= 0);
	}
	meet_partner();
	for (long count = 1 + choose(5); count--;) {
		union sigval value = {.sival_int = choose(1000000)};
		dawdle();
		if (self->role == 0)
			MUST(receive(number, fd) == value.sival_int);
		else if (number == MESSAGE)
			MUST(pthread_sigqueue(partner()->thread, number, value) == 0);
		else
			MUST(sigqueue(getpid(), number, value) == 0);
	}
	MUST(fd < 0 || close(fd) == 0);
	MUST(self->role == 1 || number == MESSAGE || pthread_mutex_unlock(&sole_receiver) == 0);
}

static void block_until_interrupted(long call)
{
	int fds[2];
	sem_t never;
	sem_init(&never, 0, 0);
	MUST(pipe(fds) == 0);
	long result = call == 0	  ? read(fds[0], &(char){0}, 1)
		      : call == 1 ? poll(&(struct pollfd){fds[0], POLLIN, 0}, 1, -1)
		      : call == 2 ? nanosleep(&(struct timespec){1000, 0}, NULL)
		      : call == 3 ? sem_wait(&never)
				  : pause();
	MUST(result < 0 && errno == EINTR && close(fds[0]) == 0 && close(fds[1]) == 0);
}

/* The sender cannot know when its target has blocked, so it goes on until told to stop. */
static void interrupt(void)
{
	sigset_t set = only(INTERRUPT);
	meet_partner();
	if (self->role == 1) {
		while (!self->step->value) {
			MUST(pthread_kill(partner()->thread, INTERRUPT) == 0);
			usleep(40);
		}
		cue_partner();
		return;
	}
	set_blocked(NOISE, true);
	set_blocked(INTERRUPT, false);
	long before = interrupts;
	block_until_interrupted(choose(5));
	MUST(interrupts > before);
	set_blocked(INTERRUPT, true);
	set_blocked(NOISE, false);
	self->step->value = 1;
	await_cue();
	sigtimedwait(&set, NULL, &(struct timespec){0, 0});
}

/* A blocked signal stays pending for its own thread, merges with its like, and comes at unblock. */
static void hold_pending(void)
{
	sigset_t pending;
	meet_partner();
	for (long count = 1 + choose(3); self->role == 1 && count--;)
		MUST(pthread_kill(partner()->thread, HELD) == 0);
	meet_partner();
	MUST(sigpending(&pending) == 0 && sigismember(&pending, HELD) == (self->role == 0));
	long before = held_seen;
	set_blocked(HELD, false);
	MUST(held_seen - before == (self->role == 0));
	set_blocked(HELD, true);
}

static void fault(void)
{
	stack_t stack = {.ss_size = ALTERNATE_STACK_SIZE, .ss_flags = choose(2) ? SS_DISABLE : 0};
	char *pages = mmap(NULL, ALTERNATE_STACK_SIZE + 4096, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	MUST(pages != MAP_FAILED && mprotect(pages, 4096, PROT_NONE) == 0);
	stack.ss_sp = pages + 4096;
	MUST(sigaltstack(&stack, NULL) == 0);
	dawdle();
	fault_address = pages + choose(4096);
	int rounding = fegetround();
	if (sigsetjmp(recovery, 1) == 0) {
		*(volatile char *)fault_address = 1;
		MUST(!"the store faults");
	}
	MUST(fegetround() == FE_TONEAREST); /* as it is in every handler */
	fesetround(rounding);
	bool on_stack = (uintptr_t)fault_frame - (uintptr_t)stack.ss_sp < stack.ss_size;
	MUST(on_stack == !stack.ss_flags);
	MUST(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
	MUST(munmap(pages, ALTERNATE_STACK_SIZE + 4096) == 0);
}

const struct operation signal_operations[] = {
	{"noise", SOLO, 12, make_noise},   {"queue-signals", PAIR, 6, queue_messages},
	{"interrupt", PAIR, 5, interrupt}, {"pending", PAIR, 5, hold_pending},
	{"fault", SOLO, 4, fault},	   {0},
};
