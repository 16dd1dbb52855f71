/*
 * The time-stamp counter.
 *
 * A bare RDTSC may run ahead of the instructions before it. That is harmless in accounting, but
 * wrong for timing a short stretch or for comparing readings across threads, so the ordered reads
 * wait for what precedes them. Which fence does that depends on the processor.
 */
#ifndef MN_X86_TSC_H
#define MN_X86_TSC_H

#include <stdbool.h>
#include <stdint.h>

enum cpu_vendor { CPU_UNKNOWN, CPU_INTEL, CPU_AMD };

enum tsc_fence { TSC_MFENCE, TSC_LFENCE, TSC_RDTSCP };

struct tsc_features {
	enum cpu_vendor vendor;
	bool invariant; /* one rate in every power state */
	bool has_rdtscp;
};

/* Asks CPUID, which traps to the hypervisor in a virtual machine: keep the answer. */
struct tsc_features tsc_features(void);

enum tsc_fence tsc_best_fence(struct tsc_features features);

/* The length of the RDTSC or RDTSCP at `code`, or 0 for any other instruction. */
static inline int tsc_instruction_length(const uint8_t *code)
{
	if (code[0] != 0x0f)
		return 0;
	return code[1] == 0x31 ? 2 : code[1] == 0x01 && code[2] == 0xf9 ? 3 : 0;
}

static inline uint64_t tsc_read(void)
{
	return __builtin_ia32_rdtsc();
}

static inline uint64_t tsc_read_ordered(enum tsc_fence fence)
{
	uint32_t low, high;

	if (fence == TSC_RDTSCP)
		__asm__ volatile("rdtscp" : "=a"(low), "=d"(high) : : "rcx", "memory");
	else if (fence == TSC_LFENCE)
		__asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
	else
		__asm__ volatile("mfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
	return (uint64_t)high << 32 | low;
}

#endif
