/* A fault is handled on the faulting thread with its real registers, and changes the handler
 * makes to them take effect, as JIT compilers expect. */
#include "tests/cases/case.h"

static char *page;
static __thread long me;

static void handler(int sig, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	CHECK(info->si_addr == page + me && regs[REG_RDX] == (greg_t)(page + me));
	reschedule(me);
	regs[REG_RAX] = me;
	regs[REG_RIP] += 2; /* skip the load */
}

static void *body(void *arg)
{
	me = (long)arg;
	for (int round = 0; round < 100; round++) {
		int value;
		__asm__ volatile("movl (%%rdx), %%eax" : "=a"(value) : "d"(page + me) : "memory");
		CHECK(value == me);
	}
	return NULL;
}

int main(void)
{
	page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	on_siginfo(SIGSEGV, handler, 0);
	run_all(32, body);
}
