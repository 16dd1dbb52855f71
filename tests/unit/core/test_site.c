/*
 * Site rewriting, with the CPU as the model: a random function must compute the same before and
 * after its patch. It calls getpid, which a stand-in for the gate serves and counts.
 */
#include <sys/mman.h>

#include "tests/unit/core/units.h"
#include "x86/site.h"
#include "x86/user_memory.h"

enum { STUB_AT = PAGE / 2, DATA_AT = PAGE - 8, MOST_INSTRUCTIONS = 12 };

long gate_entries;

__asm__(".pushsection .text\n.globl gate_enter\ngate_enter:\n"
	"incq gate_entries(%rip)\n push %rcx\n syscall\n ret\n.popsection");

bool user_copy(void *to, const void *from, size_t size)
{
	return memcpy(to, from, size);
}

/* These work on rdx and rsi; rdi points to memory. */
static const struct piece {
	const char *bytes;
	int length;
	bool movable, rip_relative;
} pieces[] = {
	{"\x90", 1, true, false},		      /* nop */
	{"\x01\xf2", 2, true, false},		      /* add %esi, %edx */
	{"\x48\x87\xd6", 3, true, false},	      /* xchg %rdx, %rsi */
	{"\x48\xc1\xe2\x03", 4, true, false},	      /* shl $3, %rdx */
	{"\x48\x8d\x54\x32\x07", 5, true, false},     /* lea 7(%rdx,%rsi), %rdx */
	{"\x81\xf6\x0f\x05\x0f\x05", 6, true, false}, /* xor, with "syscall" in its operand */
	{"\x48\x03\x15\0\0\0\0", 7, true, true},      /* add data(%rip), %rdx */
	{"\x48\x8d\x35\0\0\0\0", 7, true, true},      /* lea data(%rip), %rsi */
	{"\x48\x03\x97\0\0\0\0", 7, false, false},    /* add 0(%rdi), %rdx: may fault */
	{"\xe9\0\0\0\0", 5, false, false},	      /* jmp to the next instruction */
};

static uint8_t *code, *end;

static uint8_t *emit(const void *bytes, size_t length)
{
	end += length;
	return memcpy(end - length, bytes, length);
}

static long run(const uint8_t *function)
{
	return ((long (*)(void *, long, long))function)(code + DATA_AT, 12345, 678);
}

/* Returns the site. *sure says whether some instruction before it is certain to take a patch. */
static uint8_t *generate(uint8_t **movable_from, bool *sure)
{
	*movable_from = emit("\x6a\x27\x58", 3) + 2; /* push $SYS_getpid; pop %rax */
	*sure = false;
	for (int left = random_below(MOST_INSTRUCTIONS); left--;) {
		const struct piece *piece = &PICK(pieces);
		uint8_t *at = emit(piece->bytes, piece->length);
		int32_t distance = code + DATA_AT - end;

		if (piece->rip_relative)
			memcpy(end - sizeof distance, &distance, sizeof distance);
		*sure |= left < SITE_LOOK_BACK && piece->length >= 5 &&
			 (uintptr_t)(at + 1) % CACHE_LINE;
		if (!piece->movable) {
			*movable_from = end;
			*sure = false;
		}
	}
	uint8_t *syscall = emit("\x0f\x05", 2);

	emit("\x48\x01\xd0\x48\x31\xf0\xc3", 7); /* add %rdx, %rax; xor %rsi, %rax; ret */
	if (random_below(2))
		emit("\x0f\x1f\x44\0\0", 5); /* padding */
	return syscall;
}

/* Returns whether the patch went through a pad. */
static bool try_one_function(void)
{
	uint8_t *function = end = code + random_below(CACHE_LINE), *movable_from;
	uint8_t original[STUB_AT];
	bool sure;
	struct site site = {.syscall = generate(&movable_from, &sure)};
	struct site inside = {.syscall = site.syscall + 1};
	long expected = run(function);

	site_survey(&inside, function, end);
	EXPECT(!site_plan(&inside));
	site_survey(&site, function, end);
	EXPECT(site.found && !site.uses_vex);
	if (!site_plan(&site)) {
		EXPECT(!sure);
		return false;
	}
	const struct site_instruction *patched = &site.before[site.first];
	size_t size = site_write_stub(&site, code + STUB_AT, 0);

	EXPECT(size > 0 && size <= STUB_LARGEST && patched->at >= movable_from);
	memcpy(original, code, sizeof original);
	site_patch(&site, code + STUB_AT);
	EXPECT(site_jump_target((uintptr_t)(site.pad ?: patched)->at) == (uintptr_t)code + STUB_AT);
	gate_entries = 0;
	EXPECT(run(function) == expected && gate_entries == 1);
	for (uint8_t *at = code; at < code + STUB_AT; at++)
		EXPECT(*at == original[at - code] || (size_t)(at - patched->at) < patched->length ||
		       (site.pad && at >= end - site.pad->length && at < end));
	return site.pad;
}

/* The stub reaches the gate by a direct jump from near by, and through a pointer from afar. */
START_TEST(a_patched_function_computes_the_same_through_the_gate)
{
	static _Alignas(PAGE) uint8_t near[PAGE];
	int padded = 0;

	code = _i ? near : mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	EXPECT(mprotect(code, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
	code[DATA_AT] = 99;
	for (int step = 0; step < STEPS / 4; step++)
		padded += try_one_function();
	EXPECT(padded > 0);
}
END_TEST

void add_site_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_patched_function_computes_the_same_through_the_gate, 0, 2);
}
