/* Generated code may make syscalls, read itself back unchanged, and be replaced at one address. */
#include "tests/cases/case.h"

static long (*generated)(void);

static void *caller(void *want_pid)
{
	for (int round = 0; round < 300; round++)
		CHECK(generated() == (want_pid ? getpid() : gettid()));
	return NULL;
}

int main(void)
{
	/* mov $NR, %eax; syscall; ret */
	unsigned char code[] = {0xb8, 0, 0, 0, 0, 0x0f, 0x05, 0xc3};
	void *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	generated = (long (*)(void))page;
	for (int round = 0; round < 4; round++) {
		pthread_t threads[4];
		code[1] = round % 2 ? SYS_getpid : SYS_gettid;
		OK(mprotect(page, 4096, PROT_READ | PROT_WRITE));
		memcpy(page, code, sizeof code);
		OK(mprotect(page, 4096, PROT_READ | PROT_EXEC));
		for (int i = 0; i < 4; i++)
			threads[i] = spawn(caller, round % 2);
		join_all(threads, 4);
		OK(memcmp(page, code, sizeof code));
	}
}
