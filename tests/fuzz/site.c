/*
 * Fuzzes the decoding and patching of syscall sites. An input is the site's offset, the offset at
 * which one function ends and the next begins, and the code. Nothing is executed.
 *
 * Build: clang -fsanitize=fuzzer,address -I. tests/fuzz/site.c x86/site.c -lZydis
 */
#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "x86/abi.h"
#include "x86/site.h"
#include "x86/user_memory.h"

enum { HEADER_SIZE = 2, LONGEST_CODE = 512 };

const char gate_enter[1];

bool user_copy(void *to, const void *from, size_t size)
{
	return memcpy(to, from, size);
}

static bool covers(const struct site_instruction *instruction, const uint8_t *at)
{
	return instruction && at >= instruction->at && at < instruction->at + instruction->length;
}

static void patch(const struct site *site, const uint8_t *code, size_t size)
{
	static uint8_t stub[STUB_LARGEST], original[LONGEST_CODE];
	const struct site_instruction *patched = &site->before[site->first];
	const uint8_t *next = patched->at;

	/* The stub runs everything from the patch to the syscall, and no pad lies among that. */
	for (size_t i = site->first; i < site->before_count; next += site->before[i++].length)
		assert(site->before[i].at == next && !covers(site->pad, next));
	assert(next == site->syscall && !covers(site->pad, next));
	if (!site_write_stub(site, stub, 0))
		return;
	memcpy(original, code, size);
	site_patch(site, stub);
	for (size_t i = 0; i < size; i++)
		assert(code[i] == original[i] || covers(patched, code + i) ||
		       covers(site->pad, code + i));
	assert(site_jump_target((uintptr_t)(site->pad ?: patched)->at) == (uintptr_t)stub);
	assert(!site->pad || patched->at + 2 + (int8_t)patched->at[1] == site->pad->at);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t area[LONGEST_CODE];

	if (size < HEADER_SIZE + SYSCALL_LENGTH || size - HEADER_SIZE > sizeof area)
		return 0;
	size -= HEADER_SIZE;
	/* At the very end, so that ASan sees a read past it. */
	uint8_t *code = memcpy(area + sizeof area - size, data + HEADER_SIZE, size);
	struct site site = {.syscall = code + data[0] % (size - 1)};
	uint8_t *second = code + data[1] % size;

	site.syscall[0] = 0x0f;
	site.syscall[1] = 0x05;
	site_survey(&site, code, second);
	site_survey(&site, second, code + size);
	if (site_plan(&site))
		patch(&site, code, size);
	return 0;
}
