/* Threads created under an allow-list inherit it, and need no call that glibc does not make. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"

static int flags, handled;

static void count(int sig)
{
	ADD(handled, 1);
}

static void *body(void *arg)
{
	sleep_ms(5);
	OK(raise(SIGUSR1));
	return NULL;
}

static void confine_and_create(void)
{
	on_signal(SIGUSR1, count, 0);
	struct crowd *crowd = start_crowd(NULL);
	settle();
	install_filter((int[]){SYS_clone,
			       SYS_clone3,
			       SYS_mmap,
			       SYS_mprotect,
			       SYS_munmap,
			       SYS_madvise,
			       SYS_brk,
			       SYS_futex,
			       SYS_rseq,
			       SYS_set_robust_list,
			       SYS_rt_sigprocmask,
			       SYS_rt_sigreturn,
			       SYS_clock_nanosleep,
			       SYS_sched_yield,
			       SYS_getpid,
			       SYS_gettid,
			       SYS_tgkill,
			       SYS_write,
			       SYS_exit,
			       SYS_exit_group,
			       -1},
		       SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS, flags);
	run_all(20, body);
	CHECK(handled == 20);
	stop_crowd(crowd);
}

int main(void)
{
	OK(in_child(confine_and_create));
	flags = SECCOMP_FILTER_FLAG_TSYNC;
	OK(in_child(confine_and_create));
}
