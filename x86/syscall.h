/*
 * The runtime's own way into the kernel. Results are the kernel's: a negative errno on failure.
 * libc's wrappers will not do, as they write the current thread's errno and lead into the gate.
 */
#ifndef MN_X86_SYSCALL_H
#define MN_X86_SYSCALL_H

#include <stdbool.h>
#include <sys/syscall.h>

/* Debian 11's libc does not know these yet. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

/* The kernel's numbers that older headers lack. */
enum { GUARD_INSTALL = 102, GUARD_REMOVE = 103 };   /* madvise, Linux 6.13 */
enum { SET_SYSCALL_USER_DISPATCH = 59 };	    /* prctl */
enum { TRAP_BY_SECCOMP = 1, TRAP_BY_DISPATCH = 2 }; /* si_code of SIGSYS */

static inline long raw_syscall6(long nr, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;
	long result;

	__asm__ volatile("syscall"
			 : "=a"(result)
			 : "a"(nr), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return result;
}

#define SYS_PADDED(nr, a, b, c, d, e, f, ...) \
	raw_syscall6(nr, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* sys(SYS_close, fd): takes up to six integers or pointers. */
#define sys(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline bool sys_failed(long result)
{
	return (unsigned long)result > -4096UL;
}

#endif
