/* All sixteen AVX registers, the x87 stack, the direction flag and the red zone survive
 * preemption: each thread spins with them loaded until every other thread has done the same. */
#include "tests/cases/case.h"

enum { N = 16 };
static int arrived;

#define EACH ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"

static void *body(void *arg)
{
	unsigned char in[512], out[512], zone[128];
	long integer = 1000 + (long)arg, integer_out, flags;
	for (int i = 0; i < 512; i++)
		in[i] = i * 7 + i / 32 + (long)arg;
	__asm__ volatile(
		"sub $256, %%rsp\n" /* stay clear of the compiler's own red zone */
		EACH "vmovdqu \\r*32(%[in]), %%ymm\\r\n.endr\n"
		".irp r,0,1,2,3\nvmovdqu %%ymm\\r, \\r*32-128(%%rsp)\n.endr\n"
		"fildq (%[integer])\nstd\nlock incl (%[arrived])\n"
		"1: pause\ncmpl %[n], (%[arrived])\njl 1b\n" EACH
		"vmovdqu %%ymm\\r, \\r*32(%[out])\n.endr\n"
		".irp r,0,1,2,3\nvmovdqu \\r*32-128(%%rsp), %%ymm0\nvmovdqu %%ymm0, "
		"\\r*32(%[zone])\n.endr\n"
		"fistpq (%[integer_out])\npushf\npop %[flags]\ncld\nvzeroupper\nadd $256, %%rsp"
		: [flags] "=&r"(flags)
		: [in] "r"(in), [out] "r"(out), [zone] "r"(zone), [integer] "r"(&integer),
		  [integer_out] "r"(&integer_out), [arrived] "r"(&arrived), [n] "i"(N)
		: "memory", "cc", "st", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",
		  "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
	OK(memcmp(in, out, sizeof out));
	OK(memcmp(in, zone, sizeof zone));
	CHECK(integer_out == integer && flags & 0x400);
	return NULL;
}

int main(void)
{
	if (!__builtin_cpu_supports("avx"))
		SKIP("no AVX");
	for (int round = 0; round < 3; round++) {
		arrived = 0;
		run_all(N, body);
	}
}
