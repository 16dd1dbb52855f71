#include "x86/site.h"

#include <Zydis/Zydis.h>
#include <string.h>

#include "x86/gate.h"
#include "x86/jump.h"
#include "x86/user_memory.h"

enum { CODE_LINE = 64, REGISTER_RSP = 4, REGISTER_RBP = 5, MOD_REGISTER = 3 };

enum { CODE_PAGE = 4096, SHORTEST_OVERLAPPING = 3, MOST_OVERLAPS = 32 };

/* Decoding must step over these, and the bytes that they borrow must never change. */
static struct site_instruction overlaps[MOST_OVERLAPS];
static size_t overlap_count;

static const struct site_instruction *overlap_covering(const uint8_t *at)
{
	for (size_t i = 0; i < overlap_count; i++)
		if ((uintptr_t)(at - overlaps[i].at) < JUMP_LENGTH && *overlaps[i].at == JUMP)
			return &overlaps[i];
	return NULL;
}

/* Its first two bytes must change at once. */
static bool can_overwrite(const struct site_instruction *instruction, size_t length)
{
	return instruction->length >= length && !overlap_covering(instruction->at) &&
	       (uintptr_t)instruction->at % CODE_LINE != CODE_LINE - 1;
}

static bool is_rip_relative(const ZydisDecodedInstruction *instruction)
{
	return instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM &&
	       instruction->raw.modrm.mod == 0 && instruction->raw.modrm.rm == REGISTER_RBP;
}

/* A fault in a stub would show the program's handler an address that it does not know. */
static bool may_fault(const ZydisDecodedInstruction *instruction)
{
	unsigned base = instruction->raw.modrm.rm == REGISTER_RSP ? instruction->raw.sib.base
								  : instruction->raw.modrm.rm;

	if (!(instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) ||
	    instruction->raw.modrm.mod == MOD_REGISTER || is_rip_relative(instruction))
		return false;
	return instruction->raw.rex.B || (base != REGISTER_RSP && base != REGISTER_RBP);
}

static bool can_move(const ZydisDecodedInstruction *instruction, bool trusted)
{
	if (instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
	    instruction->address_width != 64)
		return false;
	if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA ||
	    instruction->mnemonic == ZYDIS_MNEMONIC_NOP)
		return true;
	switch (instruction->meta.category) {
	case ZYDIS_CATEGORY_BINARY:
	case ZYDIS_CATEGORY_CMOV:
	case ZYDIS_CATEGORY_CONVERT:
	case ZYDIS_CATEGORY_DATAXFER:
	case ZYDIS_CATEGORY_LOGICAL:
	case ZYDIS_CATEGORY_POP:
	case ZYDIS_CATEGORY_SETCC:
	case ZYDIS_CATEGORY_SHIFT:
		return instruction->mnemonic != ZYDIS_MNEMONIC_DIV &&
		       instruction->mnemonic != ZYDIS_MNEMONIC_IDIV &&
		       (trusted || !may_fault(instruction));
	default:
		return false;
	}
}

static void note_before(struct site *site, struct site_instruction found, bool movable)
{
	if (!movable) {
		site->before_count = 0;
		return;
	}
	if (site->before_count == SITE_LOOK_BACK)
		memmove(site->before, site->before + 1, --site->before_count * sizeof found);
	site->before[site->before_count++] = found;
}

void site_survey(struct site *site, uint8_t *function, const uint8_t *end)
{
	bool own = function <= site->syscall && site->syscall < end, unreachable = false;
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (uint8_t *at = function; at < end; at += instruction.length) {
		const struct site_instruction *overlap = overlap_covering(at);

		if (overlap && overlap->at == at) {
			if (own && at < site->syscall)
				site->before_count = 0;
			instruction.length = overlap->length;
			continue;
		}
		if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, at, end - at,
								&instruction)) ||
		    instruction.mnemonic == ZYDIS_MNEMONIC_INT3) {
			/* Data, padding, or a debugger's breakpoint in place of an opcode. */
			site->uses_vex |= own && !unreachable;
			if (!unreachable || *at != 0xcc)
				return;
			instruction.length = 1;
			continue;
		}
		struct site_instruction found = {
			at, instruction.length,
			is_rip_relative(&instruction) ? instruction.raw.disp.offset : 0};
		bool is_nop = instruction.mnemonic == ZYDIS_MNEMONIC_NOP;

		if (own && at < site->syscall)
			note_before(site, found,
				    can_move(&instruction, site->trusted) &&
					    !(is_nop && unreachable));
		site->found |=
			at == site->syscall && instruction.mnemonic == ZYDIS_MNEMONIC_SYSCALL;
		site->uses_vex |=
			own && (instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
				instruction.meta.category == ZYDIS_CATEGORY_X87_ALU);
		/* An aligned no-op may be a function's first instruction, left for a tracer. */
		if (is_nop && unreachable && found.length >= JUMP_LENGTH && (uintptr_t)at % 16 &&
		    site->pad_count < SITE_LOOK_BACK &&
		    (uintptr_t)(at - site->syscall + SITE_REACH) < 2 * SITE_REACH)
			site->pads[site->pad_count++] = found;
		unreachable = instruction.meta.category == ZYDIS_CATEGORY_RET ||
			      instruction.meta.category == ZYDIS_CATEGORY_UNCOND_BR ||
			      (is_nop && unreachable && (uintptr_t)(at + found.length) % 16);
	}
}

bool site_plan(struct site *site)
{
	for (size_t i = site->found ? site->before_count : 0; i--;) {
		const struct site_instruction *candidate = &site->before[i];

		if (!can_overwrite(candidate, SHORT_JUMP_LENGTH))
			continue;
		site->first = i;
		if (candidate->length >= JUMP_LENGTH)
			return true;
		for (size_t k = 0; k < site->pad_count; k++) {
			ptrdiff_t distance = site->pads[k].at - (candidate->at + SHORT_JUMP_LENGTH);

			if (distance == (int8_t)distance) {
				site->pad = &site->pads[k];
				return true;
			}
		}
	}
	site->first = site->found ? site->before_count : 0;
	return false;
}

uint8_t *site_plan_overlap(struct site *site)
{
	while (overlap_count < MOST_OVERLAPS && site->first--) {
		const struct site_instruction *candidate = &site->before[site->first];
		uint32_t borrowed;

		if (!can_overwrite(candidate, SHORTEST_OVERLAPPING))
			continue;
		memcpy(&borrowed, candidate->at + 1, sizeof borrowed);
		borrowed &= UINT32_MAX << 8 * (candidate->length - 1);
		uintptr_t lowest = (uintptr_t)candidate->at + JUMP_LENGTH + (int32_t)borrowed;

		site->overlaps = true;
		return (uint8_t *)((lowest + CODE_PAGE - 1) & -(uintptr_t)CODE_PAGE);
	}
	return NULL;
}

void site_plan_simple(struct site *site, uint8_t *syscall)
{
	*site = (struct site){.syscall = syscall,
			      .before = {{syscall - JUMP_LENGTH, JUMP_LENGTH, 0}},
			      .before_count = 1};
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t count)
{
	return (uint8_t *)memcpy(at, bytes, count) + count;
}

size_t site_write_stub(const struct site *site, uint8_t *stub, unsigned flags)
{
	static const uint8_t lea_rcx[7] = {0x48, 0x8d, 0x0d}, mov_r11d[] = {0x41, 0xbb};
	static const uint8_t jump[JUMP_LENGTH] = {JUMP}, jump_through_next[6] = {0xff, 0x25};
	const char *gate = gate_enter;
	uint8_t *at = stub;
	bool fits = true;

	for (size_t i = site->first; i < site->before_count; i++) {
		const struct site_instruction *moved = &site->before[i];
		uint8_t *field = at + moved->displacement_at;
		int32_t displacement;

		at = put(at, moved->at, moved->length);
		if (moved->displacement_at) {
			memcpy(&displacement, field, sizeof displacement);
			fits &= put_distance(field, at, moved->at + moved->length + displacement);
		}
	}
	at = put(at, lea_rcx, sizeof lea_rcx);
	fits &= put_distance(at - 4, at, site->syscall + SYSCALL_LENGTH);
	at = put(put(at, mov_r11d, sizeof mov_r11d), &flags, sizeof flags);
	at = put(at, jump, sizeof jump);
	if (!put_distance(at - 4, at, gate))
		at = put(put(at - sizeof jump, jump_through_next, sizeof jump_through_next), &gate,
			 sizeof gate);
	return fits ? at - stub : 0;
}

static void store_head(uint8_t *at, uint8_t first, uint8_t second)
{
	uint16_t head = first | second << 8;

	__asm__ volatile("xchgw %0, (%1)" : "+r"(head) : "r"(at) : "memory");
}

/* While the tail changes, the head is a jump to itself, which holds back whoever arrives. */
static void overwrite(const struct site_instruction *old, const uint8_t *target, bool far)
{
	uint8_t code[16];

	memset(code, NOP, sizeof code);
	if (far) {
		jump_encode(code, old->at, target);
	} else {
		code[0] = SHORT_JUMP;
		code[1] = (uint8_t)(target - (old->at + SHORT_JUMP_LENGTH));
	}
	store_head(old->at, SHORT_JUMP, (uint8_t)-SHORT_JUMP_LENGTH);
	memcpy(old->at + 2, code + 2, old->length - 2);
	store_head(old->at, code[0], code[1]);
}

void site_patch(const struct site *site, const uint8_t *stub)
{
	if (site->pad)
		overwrite(site->pad, stub, true);
	if (site->overlaps)
		overlaps[overlap_count++] = site->before[site->first];
	overwrite(&site->before[site->first], site->pad ? site->pad->at : stub, !site->pad);
}

uintptr_t site_jump_target(uintptr_t pc)
{
	uint8_t code[JUMP_LENGTH];
	int32_t distance;

	if (!user_copy(code, (void *)pc, sizeof code) || code[0] != JUMP)
		return 0;
	memcpy(&distance, code + 1, sizeof distance);
	return pc + JUMP_LENGTH + distance;
}
