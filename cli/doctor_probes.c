/* See doctor_probes.h. A probe's process ends with it, so nothing is released. */
#include "cli/doctor_probes.h"

#include <asm/hwcap2.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "x86/syscall.h"

enum { PAGE = 4096 };

static int outcome(long result)
{
	return result < 0 ? errno : 0;
}

int probe_syscall_dispatch(void)
{
	static char allow_all;

	return outcome(prctl(SET_SYSCALL_USER_DISPATCH, 1UL, 0UL, 0UL, &allow_all));
}

int probe_fsgsbase(void)
{
	return getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE ? 0 : ENOTSUP;
}

int probe_code_rewriting(void)
{
	volatile char *code = (char *)((uintptr_t)probe_code_rewriting & -(uintptr_t)PAGE);

	if (mprotect((void *)code, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
		return errno;
	/* SELinux objects only to running a page that really was written. */
	char first = *code;

	*code = first;
	return outcome(mprotect((void *)code, PAGE, PROT_READ | PROT_EXEC));
}

int probe_guard_markers(void)
{
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return page == MAP_FAILED ? errno : outcome(madvise(page, PAGE, GUARD_INSTALL));
}

int probe_pipe_nowait(void)
{
	int ends[2];
	char byte = 0;

	if (pipe(ends) != 0 || write(ends[1], &byte, 1) != 1)
		return errno;
	return outcome(preadv2(ends[0], &(struct iovec){&byte, 1}, 1, -1, RWF_NOWAIT));
}

int probe_epoll_pwait2(void)
{
	struct epoll_event event;

	return outcome(syscall(SYS_epoll_pwait2, epoll_create1(0), &event, 1, &(struct timespec){0},
			       NULL, 0L));
}

int probe_proc(void)
{
	return outcome(access("/proc/self/maps", R_OK));
}

static void *meet(void *barrier)
{
	pthread_barrier_wait(barrier);
	return NULL;
}

int probe_threads(void)
{
	enum { THREADS = 16 };
	static pthread_barrier_t barrier;
	pthread_t threads[THREADS];
	int failure = pthread_barrier_init(&barrier, NULL, THREADS);

	for (int i = 0; i < THREADS && !failure; i++)
		failure = pthread_create(&threads[i], NULL, meet, &barrier);
	for (int i = 0; i < THREADS && !failure; i++)
		failure = pthread_join(threads[i], NULL);
	return failure;
}
