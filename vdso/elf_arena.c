/*
 * What libelf.a needs in order to run inside our constructor.
 *
 * That runs before the allocator's own, and a malloc() there would start jemalloc without its
 * settings. The linker therefore routes this library's allocations here (--wrap), where they are
 * served from a buffer while one is open, and passed on otherwise.
 *
 * We rejected libelf.so: with the decompressors that it brings, it slows the start of every
 * process and puts zlib's symbols into programs that may carry their own.
 */
#include "vdso/elf_arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);

static char *next, *end; /* both NULL while closed */

void elf_arena_open(void *memory, size_t size)
{
	next = memory;
	end = next + size;
}

void elf_arena_close(void)
{
	next = end = NULL;
}

void *__wrap_malloc(size_t size)
{
	if (!next)
		return __real_malloc(size);

	size_t padding = -(uintptr_t)next % alignof(max_align_t), left = end - next;

	if (padding > left || size > left - padding)
		return NULL;
	next += padding + size;
	return next - size;
}

void *__wrap_calloc(size_t count, size_t size)
{
	if (!next)
		return __real_calloc(count, size);

	size_t total;
	void *block = __builtin_mul_overflow(count, size, &total) ? NULL : __wrap_malloc(total);

	return block ? memset(block, 0, total) : NULL;
}

void __wrap_free(void *block)
{
	if (!next)
		__real_free(block);
}

/*
 * libelf keeps its last error in TLS of a kind that a shared library cannot link, and any TLS of
 * ours would make every thread dearer. Return values tell us all that we need.
 */
void __wrap___libelf_seterrno(int error)
{
	(void)error;
}

/* The libelf.a of elfutils 0.192 calls these but lacks them. Only raw chunks go into the tree. */
void __wrap_eu_search_tree_init(void *tree)
{
	(void)tree;
}

void __wrap_eu_search_tree_fini(void *tree, void (*free_node)(void *node))
{
	(void)tree;
	(void)free_node;
}
