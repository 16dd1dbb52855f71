/* A syscall instruction that blocks changes only rax, rcx and r11. Compilers keep live values in
 * the argument registers, vector registers and red zone across it. */
#include "tests/cases/case.h"

static void *body(void *arg)
{
	struct timespec brief = {0, 200000};
	for (long round = 0; round < 20; round++) {
		long mark = (long)arg << 32 | round, result = SYS_nanosleep, changed;
		__asm__ volatile(
			"sub $256, %%rsp\n" /* stay clear of the compiler's own red zone */
			".irp r,rdx,r8,r9,r10\nmov %[mark], %%\\r\n.endr\n"
			".irp r,0,1,7,15\nmovq %[mark], %%xmm\\r\n.endr\n"
			".irp at,8,16,128\nmov %[mark], -\\at(%%rsp)\n.endr\n"
			"syscall\n"
			"xor %[changed], %[changed]\n"
			".irp r,rdx,r8,r9,r10\nxor %[mark], %%\\r\nor %%\\r, %[changed]\n.endr\n"
			".irp r,0,1,7,15\nmovq %%xmm\\r, %%rcx\nxor %[mark], %%rcx\nor %%rcx, "
			"%[changed]\n.endr\n"
			".irp at,8,16,128\nmov -\\at(%%rsp), %%rcx\nxor %[mark], %%rcx\nor %%rcx, "
			"%[changed]\n.endr\n"
			"add $256, %%rsp"
			: "+a"(result), [changed] "=&r"(changed)
			: "D"(&brief), "S"(0L), [mark] "r"(mark)
			: "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm7", "xmm15",
			  "memory", "cc");
		CHECK(result == 0 && changed == 0);
	}
	return NULL;
}

int main(void)
{
	run_all(32, body);
}
