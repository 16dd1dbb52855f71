/* The loaded ELF objects, as far as rewriting needs them. Takes no lock of libc's. */
#ifndef MN_PRELOAD_OBJECTS_H
#define MN_PRELOAD_OBJECTS_H

#include "core/base.h"

struct object {
	uint8_t *base;
	uint8_t *code, *code_end;    /* one read-only, executable segment */
	const uint8_t *unwind_index; /* .eh_frame_hdr, or NULL */
	bool is_libc;		     /* or the loader, or libpthread */
};

void objects_init(void);
bool object_with_code_at(const void *address, struct object *object);
/* The stretch from the function that starts at or before `address` up to the next one. */
bool object_function_at(const struct object *object, const uint8_t *address, uint8_t **start,
			uint8_t **end);

#endif
