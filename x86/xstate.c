#include "x86/xstate.h"

#include <stdatomic.h>

#include "x86/fiber.h"
#include "x86/user_memory.h"

enum {
	OPENING_MAGIC = 0x46505853,
	CLOSING_MAGIC = 0x46505845,
	LEGACY_SIZE = 512,
	FEATURES_LEGACY = 3,
	FEATURE_PKRU = 1 << 9,
	MXCSR_DEFAULT = 0x1f80,
	MXCSR_RESERVED_SHIFT = 18,
};

/* The largest format seen, size above features in one word. It grows once if AMX comes into use. */
static _Atomic uint64_t format;

void xstate_learn(const struct xstate *from_kernel)
{
	uint64_t seen = (uint64_t)from_kernel->area_size << 32 | (uint32_t)from_kernel->features;

	if (seen > atomic_load_explicit(&format, memory_order_relaxed)) {
		format = seen;
		fiber_has_pkru = seen & FEATURE_PKRU;
	}
}

bool xstate_is_learnt(void)
{
	return format;
}

size_t xstate_size(void)
{
	static const uint64_t amx_tile_config = 1 << 17;
	uint64_t known = atomic_load_explicit(&format, memory_order_relaxed);

	return known & amx_tile_config ? XSTATE_LARGEST : (known >> 32) + sizeof(uint32_t);
}

/* Writes the description that the kernel and debuggers expect in a signal frame. */
static void describe(struct xstate *area, uint64_t as)
{
	area->magic = OPENING_MAGIC;
	area->features = (uint32_t)as;
	area->area_size = as >> 32;
	area->frame_size = area->area_size + sizeof(uint32_t);
	*(uint32_t *)((char *)area + area->area_size) = CLOSING_MAGIC;
	for (int i = 0; i < 7; i++) {
		area->padding[i] = 0;
		area->header_rest[i] = 0;
	}
}

void xstate_save(struct xstate *area)
{
	describe(area, atomic_load_explicit(&format, memory_order_relaxed));
	area->in_use = 0;
	__asm__ volatile("xsave64 (%0)" : : "r"(area), "a"(area->features), "d"(0) : "memory");
}

void xstate_restore(const struct xstate *area)
{
	uint32_t features = (uint32_t)atomic_load_explicit(&format, memory_order_relaxed);

	__asm__ volatile("xrstor64 (%0)" : : "r"(area), "a"(features), "d"(0) : "memory");
}

void xstate_reset(struct xstate *area)
{
	area->in_use &= FEATURE_PKRU;
	area->mxcsr = MXCSR_DEFAULT;
}

bool xstate_import(struct xstate *area, const struct xstate *programs)
{
	uint64_t known = atomic_load_explicit(&format, memory_order_relaxed);
	uint32_t magic, size = 0;

	if (!programs) {
		xstate_reset(area);
		return true;
	}
	if (!user_load32(&programs->magic, &magic) || !user_load32(&programs->area_size, &size))
		return false;
	bool extended = magic == OPENING_MAGIC && size >= sizeof *area && size <= known >> 32;

	if (!user_copy(area, programs, extended ? size : LEGACY_SIZE))
		return false;
	area->in_use = extended ? area->in_use & (uint32_t)known : FEATURES_LEGACY;
	describe(area, known);
	return area->mxcsr >> MXCSR_RESERVED_SHIFT == 0;
}
