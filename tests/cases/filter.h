/* Seccomp filters for the cases. */
#ifndef CASE_FILTER_H
#define CASE_FILTER_H

#include "tests/cases/case.h"
#include <linux/filter.h>
#include <linux/seccomp.h>

/* Calls that a scheduler might make in place of read and write. Lists end with -1. */
#define SUBSTITUTE_CALLS \
	SYS_recvfrom, SYS_sendto, SYS_recvmsg, SYS_sendmsg, SYS_preadv2, SYS_pwritev2

/* The filter answers `listed` to the calls in the list, and `others` to the rest. */
static inline void install_filter(const int *calls, unsigned listed, unsigned others, int flags)
{
	struct sock_filter code[128] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
	unsigned short length = 1;
	for (; *calls >= 0; calls++) {
		code[length++] =
			(struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, *calls, 0, 1);
		code[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, listed);
	}

	code[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, others);
	struct sock_fprog program = {length, code};
	OK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	OK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

static inline void refuse_call(int call, int error, int flags)
{
	install_filter((int[]){call, -1}, SECCOMP_RET_ERRNO | error, SECCOMP_RET_ALLOW, flags);
}

static inline void kill_on(const int *calls, int flags)
{
	install_filter(calls, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW, flags);
}

#endif
