/* Encoding the jumps that patches are made of. */
#ifndef MN_X86_JUMP_H
#define MN_X86_JUMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { JUMP = 0xe9, JUMP_LENGTH = 5, SHORT_JUMP = 0xeb, SHORT_JUMP_LENGTH = 2, NOP = 0x90 };

/* Stores the distance from `end` to `target` at `field`. Returns whether it fits. */
static inline bool put_distance(uint8_t *field, const uint8_t *end, const void *target)
{
	ptrdiff_t distance = (const uint8_t *)target - end;
	int32_t narrow = (int32_t)distance;

	memcpy(field, &narrow, sizeof narrow);
	return narrow == distance;
}

/* Encodes a jump that is to stand at `place`. Returns whether it reaches. */
static inline bool jump_encode(uint8_t code[JUMP_LENGTH], const uint8_t *place, const void *target)
{
	code[0] = JUMP;
	return put_distance(code + 1, place + JUMP_LENGTH, target);
}

#endif
