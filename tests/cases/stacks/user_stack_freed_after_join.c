/* A thread runs on the stack it was given, and nothing touches that memory once pthread_join
 * has returned. */
#include "tests/cases/case.h"

enum { SIZE = 128 << 10 };

static void *tenant(void *stack)
{
	char *here = __builtin_frame_address(0);
	CHECK(here > (char *)stack && here < (char *)stack + SIZE);
	return NULL;
}

static void *landlord(void *arg)
{
	for (int round = 0; round < 100; round++) {
		pthread_attr_t attr;
		pthread_t thread;
		void *stack = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				   -1, 0);
		OK(pthread_attr_init(&attr));
		OK(pthread_attr_setstack(&attr, stack, SIZE));
		OK(pthread_create(&thread, &attr, tenant, stack));
		if (round % 4)
			join(thread);
		else
			while (pthread_tryjoin_np(thread, NULL) == EBUSY)
				usleep(10);
		OK(munmap(stack, SIZE));
	}
	return NULL;
}

int main(void)
{
	run_all(8, landlord);
}
