#include "preload/linux/cycle_counter.h"

#include <asm/prctl.h>
#include <sys/prctl.h>

#include "preload/linux/seccomp.h"
#include "x86/tsc.h"

const char *cycle_counter_obstacle(bool filtered)
{
	int mode = PR_TSC_ENABLE;

	sys(SYS_prctl, PR_GET_TSC, &mode);
	if (mode != PR_TSC_ENABLE)
		return "the program has turned off the rdtsc instruction (PR_SET_TSC)";
	if (!filtered && sys(SYS_arch_prctl, ARCH_GET_CPUID) == 0)
		return "the program has turned off the cpuid instruction (ARCH_SET_CPUID)";
	return NULL;
}

/* Given an old reading, the vDSO answers with the time of the kernel's last tick. */
static uint64_t read_despite_ban(void)
{
	if (seccomp_guards_cycle_counter() || sys(SYS_prctl, PR_SET_TSC, PR_TSC_ENABLE) != 0)
		return this_worker()->slice_start;
	uint64_t cycles = tsc_read();

	sys(SYS_prctl, PR_SET_TSC, PR_TSC_SIGSEGV);
	return cycles;
}

bool cycle_counter_emulate(const siginfo_t *fault, struct regs *regs)
{
	if (fault->si_signo != SIGSEGV || fault->si_code != SI_KERNEL)
		return false;
	int length = tsc_instruction_length((const uint8_t *)regs->rip);

	if (!length)
		return false;
	uint64_t cycles = read_despite_ban();

	regs->rax = (uint32_t)cycles;
	regs->rdx = (uint32_t)(cycles >> 32);
	regs->rip += length;
	return true;
}
