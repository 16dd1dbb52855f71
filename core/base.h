/* Small things that every file of the runtime needs. */
#ifndef MN_CORE_BASE_H
#define MN_CORE_BASE_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "x86/fiber.h"
#include "x86/syscall.h"

/* A variable of another file that is ours, and so needs no load through the GOT. */
#define INTERNAL __attribute__((visibility("hidden")))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define load_relaxed(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define load_acquire(place) atomic_load_explicit(&(place), memory_order_acquire)
#define store_relaxed(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)
#define store_release(place, value) atomic_store_explicit(&(place), value, memory_order_release)

enum { PAGE = 4096, CACHE_LINE = 64 };

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define NEVER INT64_MAX

static inline int64_t min64(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* Zeroed private memory, or NULL. */
void *pages_map(size_t size);
void pages_unmap(void *pages, size_t size);

#ifdef NDEBUG
#define ASSERT(condition) ((void)sizeof(condition))
#define perturb() false
#else
#define ASSERT(condition) ((condition) ? (void)0 : assertion_failed(__FILE__, __LINE__, #condition))
_Noreturn void assertion_failed(const char *file, int line, const char *condition);
/* Under a seed, now and then delays the caller and returns true, to take the rarer branch. */
bool perturb(void);
extern INTERNAL uint64_t perturb_seed;
#endif

#endif
