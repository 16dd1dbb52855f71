#include "x86/detour.h"

#include <Zydis/Zydis.h>
#include <string.h>

#include "x86/jump.h"

static bool runs_anywhere(const ZydisDecodedInstruction *instruction)
{
	ZydisInstructionCategory category = instruction->meta.category;

	return !(instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE) &&
	       category != ZYDIS_CATEGORY_CALL && category != ZYDIS_CATEGORY_RET &&
	       category != ZYDIS_CATEGORY_UNCOND_BR && category != ZYDIS_CATEGORY_SYSCALL &&
	       category != ZYDIS_CATEGORY_INTERRUPT;
}

/* How many bytes to move: whole instructions that no branch of the function leads to. Else 0. */
static size_t movable_head(const uint8_t *function, const uint8_t *end)
{
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;
	size_t head = 0;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (const uint8_t *at = function; at < end; at += instruction.length) {
		if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, at, end - at,
								&instruction)))
			return 0;
		uintptr_t target =
			at - function + instruction.length + instruction.raw.imm[0].value.u;

		if (head < JUMP_LENGTH && !runs_anywhere(&instruction))
			return 0;
		if (head < JUMP_LENGTH)
			head += instruction.length;
		else if (instruction.raw.imm[0].is_relative && target < head)
			return 0;
	}
	return head < JUMP_LENGTH ? 0 : head;
}

bool detour_install(uint8_t *function, const uint8_t *end, uint8_t *trampoline, const void *target)
{
	size_t head = movable_head(function, end);
	uint8_t there[JUMP_LENGTH], back[JUMP_LENGTH];

	if (!head || !jump_encode(there, function, target) ||
	    !jump_encode(back, trampoline + head, function + head))
		return false;
	memcpy(trampoline, function, head);
	memcpy(trampoline + head, back, sizeof back);
	memset(function, NOP, head);
	memcpy(function, there, sizeof there);
	return true;
}
