/* The calls that gcc emits under -fsanitize=thread, passed on to the explorer. */
#include "tests/interleave/explorer.h"

#define CALLER __builtin_return_address(0)

#define UPDATE(bits, name, result) \
	uint##bits##_t __tsan_atomic##bits##_##name(void *at, uint##bits##_t value, int order) \
	{ \
		uint64_t old = memory_lock(at, sizeof value, CALLER); \
\
		(void)order; \
		memory_write(at, sizeof value, result); \
		return old; \
	}

#define COMPARE_EXCHANGE(bits, name) \
	int __tsan_atomic##bits##_##name(void *at, uint##bits##_t *expected, uint##bits##_t value) \
	{ \
		uint64_t old = memory_lock(at, sizeof value, CALLER); \
		bool equal = old == *expected; \
\
		memory_write(equal ? at : expected, sizeof value, equal ? value : old); \
		return equal; \
	}

#define HOOKS(bits, bytes) \
	UPDATE(bits, exchange, value) \
	UPDATE(bits, fetch_add, old + value) \
	UPDATE(bits, fetch_sub, old - value) \
	UPDATE(bits, fetch_or, old | value) \
	UPDATE(bits, fetch_and, (old & value)) \
	COMPARE_EXCHANGE(bits, compare_exchange_strong) \
	COMPARE_EXCHANGE(bits, compare_exchange_weak) \
	uint##bits##_t __tsan_atomic##bits##_load(const void *at) \
	{ \
		return memory_load(at, bytes, CALLER); \
	} \
	void __tsan_atomic##bits##_store(void *at, uint##bits##_t value, int order) \
	{ \
		if (order == __ATOMIC_SEQ_CST) { \
			memory_lock(at, bytes, CALLER); \
			memory_write(at, bytes, value); \
		} else { \
			memory_store(at, bytes, value); \
		} \
	} \
	PLAIN(bytes)

#define PLAIN(bytes) \
	void __tsan_write##bytes(void *at) \
	{ \
		memory_will_change(at, bytes); \
	} \
	void __tsan_read##bytes(void) __attribute__((alias("__tsan_init")));

void __tsan_init(void)
{
}

void __tsan_read_range(void) __attribute__((alias("__tsan_init")));
void __tsan_func_entry(void) __attribute__((alias("__tsan_init")));
void __tsan_func_exit(void) __attribute__((alias("__tsan_init")));

void __tsan_write_range(void *at, size_t size)
{
	memory_will_change(at, size);
}

HOOKS(8, 1)
HOOKS(16, 2)
HOOKS(32, 4)
HOOKS(64, 8)
PLAIN(16)
