/* What CPUID says about the time-stamp counter, and the fence that follows from it. */
#include "x86/tsc.h"

#include <cpuid.h>

#define LEAF_VENDOR 0U
#define LEAF_EXTENDED_FEATURES 0x80000001U
#define LEAF_POWER_MANAGEMENT 0x80000007U
#define EDX_RDTSCP (1U << 27)
#define EDX_INVARIANT_TSC (1U << 8)

static enum cpu_vendor read_vendor(void)
{
	unsigned eax, ebx, ecx, edx;

	__cpuid(LEAF_VENDOR, eax, ebx, ecx, edx);
	if (ebx == signature_INTEL_ebx && ecx == signature_INTEL_ecx && edx == signature_INTEL_edx)
		return CPU_INTEL;
	if (ebx == signature_AMD_ebx && ecx == signature_AMD_ecx && edx == signature_AMD_edx)
		return CPU_AMD;
	return CPU_UNKNOWN;
}

static bool has_feature(unsigned leaf, unsigned edx_bit)
{
	unsigned eax, ebx, ecx, edx;

	return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) && (edx & edx_bit);
}

struct tsc_features tsc_features(void)
{
	return (struct tsc_features){
		.vendor = read_vendor(),
		.invariant = has_feature(LEAF_POWER_MANAGEMENT, EDX_INVARIANT_TSC),
		.has_rdtscp = has_feature(LEAF_EXTENDED_FEATURES, EDX_RDTSCP),
	};
}

enum tsc_fence tsc_best_fence(struct tsc_features features)
{
	if (features.has_rdtscp)
		return TSC_RDTSCP;
	/* On AMD, LFENCE holds back RDTSC only if the kernel has set a model-specific bit. */
	return features.vendor == CPU_INTEL ? TSC_LFENCE : TSC_MFENCE;
}
