/* A program linked with -z execstack can run code on every thread's stack.
 * @flags -Wl,-z,execstack
 */
#include "tests/cases/case.h"

static void *body(void *arg)
{
	/* mov $42, %eax; ret */
	volatile unsigned char code[] = {0xb8, 42, 0, 0, 0, 0xc3};
	int (*volatile function)(void) = (int (*)(void))(uintptr_t)code;
	CHECK(function() == 42 && code[1] == 42);
	return NULL;
}

int main(void)
{
	for (int round = 0; round < 3; round++)
		run_all(8, body);
}
